package ai.rondo.internal.autodiff.rules;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Graphs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The backward pass of If: a second If on the same condition.
 *
 * <p>Nothing is computed twice. What a backward branch needs from its forward branch becomes a
 * further output of the forward If, for which the other branch returns an empty tensor.
 */
final class IfRule implements Rule {
  private static final List<String> BRANCHES = List.of("then_branch", "else_branch");

  @Override
  public void spread(Node node, Activity activity) {
    for (Graph branch : Graphs.subgraphs(node)) {
      activity.spread(branch);
      for (int i = 0; i < branch.outputs().size(); i++) {
        activity.follow(branch.outputs().get(i).name(), node.output(i));
      }
    }
  }

  @Override
  public void apply(Backward b) {
    Node node = b.node();
    ReversePass outer = b.pass();
    GraphBuilder builder = b.graph();
    List<String> sources = Graphs.reads(node).stream().distinct().filter(outer::isActive).toList();
    List<String> results =
        sources.stream().map(source -> builder.freshName("d_" + source)).toList();
    Node backward = Node.of("If", node.inputs(), results);
    Node forward = node;
    Map<String, String> saved = new LinkedHashMap<>();
    for (String attribute : BRANCHES) {
      Graph branch = branch(node, attribute);
      ReversePass pass = outer.inside(branch.name() + "_gradient");
      for (int i = 0; i < node.outputs().size(); i++) {
        if (b.hasDy(i)) {
          pass.accumulate(branch.outputs().get(i).name(), b.dy(i));
        }
      }
      branch = pass.run(branch);
      GraphBuilder inner = pass.builder();
      for (String source : sources) {
        inner.output(pass.gradient(source), ValueInfo.undeclared(builder.freshName("d_" + source)));
      }
      Graph gradient = SavedValues.reading(Graphs.prune(inner.build()), branch, saved, builder);
      forward = forward.withAttribute(attribute, Attribute.of(branch));
      backward = backward.withAttribute(attribute, Attribute.of(gradient));
    }

    List<Wire> gradients = builder.add(b.named(backward));
    for (int i = 0; i < sources.size(); i++) {
      outer.accumulate(sources.get(i), gradients.get(i));
    }
    List<String> outputs = new ArrayList<>(node.outputs());
    outputs.addAll(saved.values());
    b.replaceForward(
        Graphs.mapSubgraphs(forward, branch -> returning(branch, saved.keySet(), builder))
            .withOutputs(outputs));
  }

  private static Graph branch(Node node, String attribute) {
    if (node.attributes().get(attribute) instanceof Attribute.Body body
        && body.value().outputs().size() == node.outputs().size()) {
      return body.value();
    }
    throw new InvalidModelException(
        "expected a " + attribute + " with " + node.outputs().size() + " outputs");
  }

  /** Returns a forward branch with an output for each saved value, empty for the other's. */
  private static Graph returning(Graph branch, Set<String> saved, GraphBuilder names) {
    Set<String> local = Graphs.definitions(branch);
    List<String> values = saved.stream().map(value -> local.contains(value) ? value : "").toList();
    return SavedValues.returning(branch, values, names);
  }
}

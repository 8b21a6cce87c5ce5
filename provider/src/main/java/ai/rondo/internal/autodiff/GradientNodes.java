package ai.rondo.internal.autodiff;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.autodiff.rules.GradientEmitter;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.graph.Renaming;
import ai.rondo.internal.operator.Attributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Expands ONNX's {@code Gradient} nodes. Such a node gives the gradient of the sum of {@code y} by
 * each of {@code xs}, at the point where {@code xs} and {@code zs} have the values of its inputs.
 */
public final class GradientNodes {
  /** The operator's domain. A model that doesn't import it has nothing to expand. */
  public static final String DOMAIN = "ai.onnx.preview.training";

  private GradientNodes() {}

  /**
   * Returns a normalized model whose nodes fit their schemas with its Gradient nodes expanded.
   *
   * @param normalizer restores the order of the nodes, and gives copied subgraphs their own names
   */
  public static Model expand(Model normalized, UnaryOperator<Model> normalizer) {
    Model model = normalized;
    for (Node node = next(model.graph()); node != null; node = next(model.graph())) {
      try {
        model = expand(model, node, normalizer);
      } catch (InvalidDataException e) {
        throw new InvalidModelException(node.label() + ": " + e.getMessage(), e);
      }
    }
    for (Node node : Graphs.allNodes(model.graph())) {
      if (isGradient(node)) {
        throw new UnsupportedModelException(node.label() + ": is supported only in the main graph");
      }
    }
    return model;
  }

  private static @Nullable Node next(Graph graph) {
    return graph.nodes().stream().filter(GradientNodes::isGradient).findFirst().orElse(null);
  }

  private static boolean isGradient(Node node) {
    return node.domain().equals(DOMAIN) && node.opType().equals("Gradient");
  }

  private static Model expand(Model model, Node node, UnaryOperator<Model> normalizer) {
    Attributes attributes = new Attributes(node.attributes(), Map.of());
    List<String> xs = attributes.getStrings("xs");
    List<String> variables = new ArrayList<>(xs);
    variables.addAll(attributes.getStrings("zs"));
    if (node.inputs().size() != variables.size()
        || node.inputs().contains("")
        || node.outputs().size() > xs.size()
        || new HashSet<>(variables).size() != variables.size()) {
      throw new InvalidDataException(
          "has %s inputs and %s outputs, expected an input for each of the distinct xs and zs %s"
                  .formatted(node.inputs().size(), node.outputs().size(), variables)
              + " and an output for each of xs");
    }
    String y = attributes.getString("y");
    Map<String, String> renamed = new HashMap<>();
    Model evaluated = model;
    if (!variables.equals(node.inputs())) {
      Autodiff original = new Autodiff(model);
      variables.forEach(original::value);
      evaluated =
          normalizer.apply(
              model.withGraph(withCopy(model.graph(), y, variables, node.inputs(), renamed)));
    }

    Autodiff autodiff = new Autodiff(evaluated);
    String target = renamed.getOrDefault(y, y);
    autodiff.seed(target, new GradientEmitter(autodiff.builder()).fill(1, autodiff.value(target)));
    autodiff.treatAsIndependent(Renaming.of(variables, renamed));
    Map<String, String> gradientNames = new LinkedHashMap<>();
    for (int i = 0; i < xs.size(); i++) {
      if (!node.output(i).isEmpty()) {
        gradientNames.put(renamed.getOrDefault(xs.get(i), xs.get(i)), node.output(i));
      }
    }
    Model result = autodiff.differentiate(gradientNames);
    List<Node> nodes = new ArrayList<>(result.graph().nodes());
    nodes.remove(node);
    return normalizer.apply(result.withGraph(result.graph().withNodes(nodes)));
  }

  /** Adds a copy of the nodes between the variables and y, in which they have other values. */
  private static Graph withCopy(
      Graph graph,
      String y,
      List<String> variables,
      List<String> values,
      Map<String, String> renamed) {
    Names names = new Names();
    names.reserveAll(graph);
    List<Node> nodes = new ArrayList<>(graph.nodes());
    for (int i = 0; i < variables.size(); i++) {
      String copy = names.fresh(variables.get(i));
      renamed.put(variables.get(i), copy);
      nodes.add(Node.of("Identity", List.of(values.get(i)), List.of(copy)));
    }
    for (Node node : ancestors(graph, y, variables)) {
      if (isGradient(node)) {
        throw new UnsupportedModelException(node.label() + ": has no gradient rule");
      }
      if (!Collections.disjoint(renamed.keySet(), Graphs.reads(node))) {
        List<String> outputs =
            node.outputs().stream()
                .map(output -> output.isEmpty() ? "" : names.fresh(output))
                .toList();
        nodes.add(Renaming.of(node, renamed).withOutputs(outputs));
        for (int i = 0; i < outputs.size(); i++) {
          if (!outputs.get(i).isEmpty()) {
            renamed.putIfAbsent(node.output(i), outputs.get(i));
          }
        }
      }
    }
    return graph.withNodes(nodes);
  }

  /** Returns the nodes that compute y from the variables, in order. */
  private static List<Node> ancestors(Graph graph, String y, List<String> variables) {
    List<Node> nodes = new ArrayList<>(graph.nodes());
    nodes.removeIf(node -> variables.containsAll(node.outputs()));
    return Graphs.computing(graph.withNodes(nodes), List.of(y)).nodes();
  }
}

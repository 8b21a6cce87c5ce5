package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Scope.shape;
import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.ScanRule;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.cells.Body.State;
import ai.rondo.internal.compile.ConstantFolder;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.SchemaCheck;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Raises the recurrences in a normalized model's main graph. The values that are left keep their
 * names, and the weights stay as the file has them. The result is for any sequence but an empty
 * one: see {@link RaisedNodes#keepingStatesWithoutSteps}.
 */
public final class Cells {
  /** The opset that brought today's Scan. */
  private static final int FIRST_OPSET = 9;

  /** A domain without operators. A model that imports it is not raised. */
  private static final String AS_WRITTEN = Domains.RONDO + ".as_written";

  private final Model model;
  private final Environment environment;
  private final GraphIndex index;
  private final Draft out;

  /** Whether a loop without a standard cell is rewritten too. */
  private final boolean anyLoop;

  private Cells(Model model, Environment environment, boolean anyLoop) {
    this.model = model;
    this.environment = environment;
    this.anyLoop = anyLoop;
    index = new GraphIndex(model);
    out = new Draft(model, environment);
  }

  /** Returns the model with its cells raised and its other loops as Scans, or else as it is. */
  public static Model raise(Model model, Environment environment) {
    return raise(model, environment, Map.of(), true);
  }

  /** Returns the model with a mark that keeps its cells and loops as they are written. */
  public static Model asWritten(Model model) {
    return model.withOpset(AS_WRITTEN, 1);
  }

  /**
   * Raises a model for a trainer, without regard to the values of the weights that it changes.
   *
   * @param trained for each constant that changes, the one that it always equals, or else itself
   * @param kept the values that are read besides the outputs
   */
  public static Model forTraining(
      Model model, Environment environment, Map<String, String> trained, List<String> kept) {
    Graph graph = model.graph();
    Set<String> variables = new LinkedHashSet<>(trained.keySet());
    Graphs.names(graph.inputs()).forEach(variables::remove);
    Graph open =
        Graphs.joined(
            graph,
            new Graph(
                "",
                Graphs.undeclared(variables),
                Graphs.undeclared(kept),
                Map.of(),
                List.of(),
                Extras.none()));
    Graph raised = raise(model.withGraph(open), environment, trained, true).graph();
    return model.withGraph(raised.withInputs(graph.inputs()).withOutputs(graph.outputs()));
  }

  /**
   * Normalizes a model and raises only its standard cells, with constants for W, R and B where the
   * weights are constants. A model without such cells is returned as it is.
   */
  public static Model forFile(Model model) {
    Environment environment = Environment.plain();
    Model normalized = SchemaCheck.normalized(model, environment);
    Model raised = raise(normalized, environment, Map.of(), false);
    if (raised.equals(normalized)) {
      return model;
    }
    Map<String, Tensor> constants = new LinkedHashMap<>(raised.graph().initializers());
    Set<String> own = Graphs.definitions(normalized.graph());
    Map<String, Tensor> known = new HashMap<>(constants);
    Graphs.names(raised.graph().inputs()).forEach(known::remove);
    List<Node> nodes = new ArrayList<>();
    for (Node node : raised.graph().nodes()) {
      boolean added = !own.contains(node.output(0));
      Map<String, Tensor> results =
          (added || Description.of(node).rearranges()) && known.keySet().containsAll(node.inputs())
              ? ConstantFolder.evaluate(node, known, raised, environment)
              : Map.of();
      known.putAll(results);
      if (added && !results.isEmpty()) {
        constants.putAll(results);
      } else {
        nodes.add(RaisedNodes.isRaised(node) ? node.withName(node.output(0)) : node);
      }
    }
    return raised.withGraph(
        Graphs.prune(raised.graph().withNodes(nodes).withInitializers(constants)));
  }

  private static Model raise(
      Model model, Environment environment, Map<String, String> tied, boolean anyLoop) {
    if (model.opsets().getOrDefault("", 0) < FIRST_OPSET
        || model.opsets().containsKey(AS_WRITTEN)
        || environment.operators().replacesStandardOperators()) {
      return model;
    }
    Signs signs = new Signs(model);
    if (!signs.loops && !signs.sharedWeights) {
      return model;
    }
    Model restored = signs.sharedWeights ? FlatProducts.restored(model, environment) : model;
    Model raised = new Cells(restored, environment, anyLoop).raise(signs.sharedWeights, tied);
    return raised.equals(restored) ? model : raised;
  }

  private Model raise(boolean unrolled, Map<String, String> tied) {
    boolean changed = false;
    for (Node node : model.graph().nodes()) {
      Iteration loop = Iteration.of(node, out.opset()).orElse(null);
      if (loop != null && Unfit.attempt(() -> rewrite(loop)) != null) {
        changed = true;
      } else if (Simplifier.readsSequence(node)) {
        simplify(node);
      } else {
        out.graph().add(node);
      }
    }
    Model raised = unrolled ? UnrolledCells.raise(out, tied) : null;
    return raised != null ? raised : changed ? out.finish(Map.of()) : model;
  }

  private void simplify(Node node) {
    Scope outer = out.scope();
    Graph alone = new Graph("", List.of(), List.of(), Map.of(), List.of(node), Extras.none());
    GraphIndex inner = outer.index().inside(alone);
    Axes axes = outer.axes().ofBody(inner, Map.of(), Map.of());
    new Simplifier(new Scope(model, environment, inner, axes), out).add(node);
  }

  /**
   * Writes a loop anew, once its states are shown to keep the shapes that they were taken to have.
   */
  private Body rewrite(Iteration loop) {
    Map<String, List<Size>> widened = new HashMap<>();
    for (int attempt = 0; attempt <= loop.carriedCount(); attempt++) {
      Body body = new Body(out, loop, value -> index.reads(value) > 0, widened);
      if (loop.node().operator().equals("Loop")) {
        CountedLoop.convert(body, loop);
      }
      Scope scope = body.simplify();
      boolean steady = true;
      for (State state : body.states) {
        List<Size> before = shape(scope.term(state.before()));
        List<Size> wider = known(ScanRule.allowing(before, scope.term(state.after()).shape()));
        steady &= wider.equals(before);
        widened.put(state.before(), wider);
      }
      if (steady) {
        Hoisting hoisting = Hoisting.of(body, scope);
        require(anyLoop || hoisting.raisesCells());
        hoisting.apply();
        body.write(scope);
        return body;
      }
    }
    throw new Unfit();
  }
}

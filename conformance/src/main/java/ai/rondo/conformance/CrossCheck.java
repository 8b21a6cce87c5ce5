package ai.rondo.conformance;

import ai.onnxruntime.OrtSession;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.compile.Normalizer;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.models.Conversions;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds one engine against a reference on any model, and finds where they part. */
public final class CrossCheck {
  /** What two float runtimes stay within on a trained network. */
  public static final Tolerance DEFAULT_TOLERANCE = new Tolerance(1e-3, 1e-4);

  /** The first node whose output differs. */
  public static final class Divergence {
    private final Node node;
    private final String output;
    private final Comparison comparison;

    private Divergence(Node node, String output, Comparison comparison) {
      this.node = node;
      this.output = output;
      this.comparison = comparison;
    }

    /** Returns the node, with functions inlined. */
    public Node node() {
      return node;
    }

    /** Returns the name of the value that differs. */
    public String output() {
      return output;
    }

    /** Returns how it differs. */
    public Comparison comparison() {
      return comparison;
    }

    @Override
    public String toString() {
      return node.label() + ", whose \"" + output + "\" is off: " + comparison;
    }
  }

  private final Engine tested;
  private final Engine reference;
  private final Tolerance tolerance;

  /** Creates a check of any two engines. */
  public CrossCheck(Engine tested, Engine reference, Tolerance tolerance) {
    this.tested = tested;
    this.reference = reference;
    this.tolerance = tolerance;
  }

  /**
   * Returns the usual reference: onnxruntime with its graph optimisations off, on each model's
   * portable form, so that it also runs Rondo's own operators and {@code layout=1}.
   */
  public static Engine reference() {
    Engine plain =
        Engine.onnxruntime()
            .withSetup(
                options -> options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.NO_OPT));
    return model -> plain.load(Conversions.portable(model));
  }

  /** Runs both engines and compares each output, in the model's order. */
  public Map<String, Comparison> compare(Model model, Map<String, ? extends Value> inputs) {
    return tolerance.compare(tested.run(model, inputs), reference.run(model, inputs));
  }

  /**
   * Runs both engines again with every intermediate value as an output, and returns the first node
   * that differs. It looks into the branch that an {@code If} takes, but not into loops.
   */
  public Optional<Divergence> firstDivergence(Model model, Map<String, ? extends Value> inputs) {
    Model flat = Normalizer.normalize(model);
    flat = flat.withGraph(Graphs.prune(flat.graph()));
    while (true) {
      Graph graph = flat.graph();
      Model exposed = flat.withGraph(graph.withOutputs(everyValue(graph)));
      Map<String, ? extends Value> actual = tested.run(exposed, inputs);
      Map<String, Comparison> values = tolerance.compare(actual, reference.run(exposed, inputs));
      Divergence first = firstIn(graph, values);
      if (first == null || !first.node.operator().equals("If")) {
        return Optional.ofNullable(first);
      }
      Map<String, Value> known = new HashMap<>(graph.initializers());
      known.putAll(inputs);
      known.putAll(actual);
      boolean condition =
          known.get(first.node.input(0)) instanceof Tensor flag && flag.toBooleanArray()[0];
      flat = flat.withGraph(inline(graph, first.node, condition));
    }
  }

  private static @Nullable Divergence firstIn(Graph graph, Map<String, Comparison> values) {
    for (Node node : graph.nodes()) {
      for (String output : node.outputs()) {
        Comparison comparison = values.get(output);
        if (comparison != null && !comparison.matches()) {
          return new Divergence(node, output, comparison);
        }
      }
    }
    return null;
  }

  private static List<ValueInfo> everyValue(Graph graph) {
    Map<String, ValueInfo> values = new LinkedHashMap<>();
    graph.outputs().forEach(output -> values.put(output.name(), output));
    for (Node node : graph.nodes()) {
      node.outputs().forEach(name -> values.putIfAbsent(name, ValueInfo.undeclared(name)));
    }
    values.remove("");
    return List.copyOf(values.values());
  }

  /** Replaces an If by one branch. Normalising has made names unique across scopes. */
  private static Graph inline(Graph graph, Node choice, boolean condition) {
    Graph branch = Graphs.takenBranch(choice, condition);
    List<Node> nodes = new ArrayList<>(graph.nodes());
    int position = nodes.indexOf(choice);
    nodes.remove(position);
    nodes.addAll(position, branch.nodes());
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    initializers.putAll(branch.initializers());
    return graph.withNodes(nodes).withInitializers(initializers);
  }
}

package ai.rondo.internal.trainer;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.autodiff.Autodiff;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A model made ready to train: its parameters are inputs, so that every run packs their current
 * values, and a loss follows one of its outputs. One session evaluates that loss; another, with
 * dropout on, also takes its gradients.
 */
public final class TrainingGraph {
  /**
   * What a batch gave.
   *
   * @param sum the sum of the loss's terms
   * @param terms their number
   * @param gradients the gradients of the sum, by parameter
   * @param state the states for the next chunk, by input name
   */
  public record Outcome(
      double sum, long terms, Map<String, Tensor> gradients, Map<String, Tensor> state) {
    /** Returns the mean loss, which is 0 if everything was padding. */
    public double loss() {
      return terms == 0 ? 0 : sum / terms;
    }
  }

  private final Map<String, String> statePairs;
  private final Map<String, String> gradientNames = new LinkedHashMap<>();
  private final String target;
  private final String seed;
  private final String totals;
  private final Session evaluation;
  private final Session training;
  private final Supplier<Session> openPrediction;
  private @Nullable Session prediction;

  /**
   * Builds both sessions.
   *
   * @param model a normalized model, in which the parameters are initializers of the main graph
   * @param statePairs for each output that is a state, the input that takes it
   * @param objective the attributes of the Objective node
   */
  public TrainingGraph(
      Model model,
      Set<String> parameters,
      List<String> outputs,
      String output,
      Map<String, String> statePairs,
      Map<String, Attribute> objective,
      SessionOptions options) {
    this.statePairs = statePairs;
    Graph graph = withParametersAsInputs(model.graph(), parameters);
    Set<String> predicted = new LinkedHashSet<>(outputs);
    predicted.add(output);
    Model plain = returning(model.withGraph(Dropouts.off(graph, Set.of())), List.copyOf(predicted));
    openPrediction = () -> Session.open(plain, options);
    Names names = new Names();
    names.reserveAll(graph);
    target = names.fresh("target");
    seed = names.fresh("dropout_seed");
    totals = names.fresh("loss");
    String dOutput = names.fresh("d_" + output);
    parameters.forEach(name -> gradientNames.put(name, names.fresh("grad_" + name)));

    List<Node> nodes = new ArrayList<>(graph.nodes());
    nodes.add(
        Node.of("ai.rondo::Objective", List.of(output, target), List.of(totals, dOutput))
            .withName("loss")
            .withAttributes(objective));
    List<String> results = new ArrayList<>(statePairs.keySet());
    results.add(totals);
    Graph withLoss = plusInput(graph.withNodes(nodes), target);
    Model extended = model.withOpset("ai.rondo", 1);
    evaluation =
        Session.open(
            returning(extended.withGraph(Dropouts.off(withLoss, Set.of())), results), options);

    Autodiff autodiff =
        new Autodiff(extended.withGraph(plusInput(Dropouts.on(withLoss, seed, names), seed)));
    autodiff.seed(output, autodiff.value(dOutput));
    results.addAll(gradientNames.values());
    training = Session.open(returning(autodiff.differentiate(gradientNames), results), options);
  }

  /** Turns some initializers into inputs that must be fed, after the graph's own. */
  private static Graph withParametersAsInputs(Graph graph, Set<String> parameters) {
    List<ValueInfo> inputs = new ArrayList<>(graph.inputs());
    inputs.removeIf(input -> parameters.contains(input.name()));
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    for (String name : parameters) {
      inputs.add(ValueInfo.of(name, Autodiff.declaredType(graph, name)));
      initializers.remove(name);
    }
    return graph.withInputs(inputs).withInitializers(initializers);
  }

  /** Returns whether a value is a Softmax node's output, perhaps reshaped or in part. */
  public static boolean comesFromSoftmax(Graph graph, String value) {
    Map<String, Node> producers = Graphs.producers(graph);
    Node node = producers.get(value);
    while (node != null && Description.of(node).rearranges()) {
      node = producers.get(node.input(0));
    }
    return node != null && node.operator().equals("Softmax");
  }

  private static Graph plusInput(Graph graph, String name) {
    List<ValueInfo> inputs = new ArrayList<>(graph.inputs());
    inputs.add(ValueInfo.undeclared(name));
    return graph.withInputs(inputs);
  }

  private static Model returning(Model model, List<String> outputs) {
    return model.withGraph(
        model.graph().withOutputs(outputs.stream().map(ValueInfo::undeclared).toList()));
  }

  /** Computes the model's outputs and the trained value, with dropout off. */
  public Map<String, Tensor> predict(Map<String, Tensor> inputs) {
    if (prediction == null) {
      prediction = openPrediction.get();
    }
    return prediction.run(inputs);
  }

  /** Computes the loss, with dropout off. The inputs include the parameters and the states. */
  public Outcome evaluate(Map<String, Tensor> inputs, Tensor expected) {
    Map<String, Tensor> fed = new HashMap<>(inputs);
    fed.put(target, expected);
    return outcome(evaluation.run(fed), Map.of());
  }

  /** Computes the loss and its gradients, with the dropout masks of a seed. */
  public Outcome differentiate(Map<String, Tensor> inputs, Tensor expected, long dropoutSeed) {
    Map<String, Tensor> fed = new HashMap<>(inputs);
    fed.put(target, expected);
    fed.put(seed, Tensor.of(new long[] {dropoutSeed}));
    return outcome(training.run(fed), gradientNames);
  }

  private Outcome outcome(Map<String, Tensor> results, Map<String, String> wanted) {
    Map<String, Tensor> gradients = new LinkedHashMap<>();
    wanted.forEach((parameter, name) -> gradients.put(parameter, results.get(name)));
    Map<String, Tensor> state = new TreeMap<>();
    statePairs.forEach((output, input) -> state.put(input, results.get(output)));
    double[] loss = Objects.requireNonNull(results.get(totals)).toDoubleArray();
    return new Outcome(loss[0], (long) loss[1], gradients, state);
  }
}

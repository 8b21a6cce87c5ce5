package ai.rondo.training;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.autodiff.Autodiff;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.trainer.ParameterChoice;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * Computes gradients of a model's outputs by reverse-mode differentiation. It is safe to share
 * between threads.
 *
 * <p>With a seed for each chosen output y, the gradient by a value x is that of Σ seed ⊙ y, in the
 * shape and type of x. It is zero if no chosen output depends on x.
 */
public final class Gradients {
  private final Model model;
  private final Session session;
  private final Map<String, String> seedNames = new LinkedHashMap<>();
  private final Map<String, String> gradientNames = new LinkedHashMap<>();

  private Gradients(Model forward, List<String> outputs, List<String> by, SessionOptions options) {
    if (outputs.isEmpty() || by.isEmpty()) {
      throw new InvalidDataException(
          "expected at least one output, and one value to differentiate by");
    }
    // Whatever keeps the model itself from running is the first thing to report.
    Session.open(forward, options);
    Model hoisted = ParameterChoice.constantsOf(forward).hoisted();
    Graph graph = hoisted.graph();
    Autodiff autodiff = new Autodiff(hoisted);
    GraphBuilder builder = autodiff.builder();
    for (String output : new LinkedHashSet<>(outputs)) {
      Wire value = autodiff.value(output);
      String name = builder.freshName("seed_" + output);
      Wire seed = builder.input(ValueInfo.of(name, Autodiff.declaredType(graph, output)));
      List<String> operands = List.of(seed.name(), value.name());
      Node checked = Node.of(Domains.own("Seed"), operands, List.of(builder.freshName("seed")));
      autodiff.seed(output, builder.add(checked.withName(output)).get(0));
      seedNames.put(output, name);
    }
    List<ValueInfo> results = new ArrayList<>(graph.outputs());
    for (String source : new LinkedHashSet<>(by)) {
      String name = builder.freshName("grad_" + source);
      results.add(ValueInfo.of(name, Autodiff.declaredType(graph, source)));
      gradientNames.put(source, name);
    }
    Model whole = autodiff.differentiate(gradientNames);
    model = whole.withGraph(Graphs.prune(whole.graph().withOutputs(results)));
    session = Session.open(model, options);
  }

  /**
   * Prepares the gradients of some outputs.
   *
   * @param outputs floating-point outputs, or other values of the main graph
   * @param by inputs (initial states among them), {@linkplain #weightsOf weights}, or other values
   *     of the main graph
   * @throws UnsupportedModelException naming the node, if one that lies between has no gradient
   * @throws InvalidDataException if a name is unknown, or not that of a floating-point tensor
   */
  public static Gradients of(Model model, List<String> outputs, List<String> by) {
    return of(model, outputs, by, SessionOptions.defaults());
  }

  /** As {@link #of(Model, List, List)}, with chosen threads, kernels and limits. */
  public static Gradients of(
      Model model, List<String> outputs, List<String> by, SessionOptions options) {
    return new Gradients(model, outputs, by, options);
  }

  /**
   * Returns the names of the constants that a {@link Trainer} would train, as {@link WeightPlan#of}
   * lists them. Each is followed by its tied copies, whose gradients add up to its own.
   */
  public static List<String> weightsOf(Model model) {
    return ParameterChoice.of(model).weights.stream()
        .filter(weight -> !weight.frozen())
        .flatMap(weight -> weight.names().stream())
        .toList();
  }

  /**
   * Runs the forward and the backward pass.
   *
   * @param inputs the model's inputs
   * @param seeds for each chosen output, a tensor of its type and shape
   * @return the gradients, under the names of the values that they are by
   */
  public Map<String, Tensor> compute(Map<String, Tensor> inputs, Map<String, Tensor> seeds) {
    if (!seeds.keySet().equals(seedNames.keySet())) {
      throw new InvalidDataException(
          "found seeds for %s, expected one for each of %s"
              .formatted(new TreeSet<>(seeds.keySet()), seedNames.keySet()));
    }
    Map<String, Tensor> fed = new HashMap<>(inputs);
    seedNames.forEach((output, name) -> fed.put(name, seeds.get(output)));
    Map<String, Value> results = session.runValues(fed, RunOptions.defaults());
    Map<String, Tensor> gradients = new LinkedHashMap<>();
    gradientNames.forEach((source, name) -> gradients.put(source, (Tensor) results.get(name)));
    return Collections.unmodifiableMap(gradients);
  }

  /**
   * Returns both passes as one model, which Rondo runs. After the original inputs it has {@code
   * seed_Y} for each chosen output Y, and after the original outputs {@code grad_X} for each X. A
   * name that the model already uses gets a number added.
   */
  public Model model() {
    return model;
  }
}

package ai.rondo.internal.trainer;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.autodiff.Autodiff;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A model made ready to train: its parameters are inputs, so that every run packs their current
 * values, and losses follow some of its values. One session, with dropout on, takes their
 * gradients. Two more, which are opened when first needed, evaluate them and predict.
 */
public final class TrainingGraph {
  /**
   * What a batch gave.
   *
   * @param loss the weighted sum of the losses' means; a mean of nothing but padding is 0
   * @param shares the gradients, as {@link TrainingGraph#shareCount} parts whose means add up
   * @param state the states for the next chunk, by input name
   */
  public record Outcome(double loss, List<Share> shares, Map<String, Tensor> state) {
    /** Says what is not finite, if the loss or a gradient isn't. */
    public Optional<String> problem() {
      return Double.isFinite(loss)
          ? shares.stream()
              .flatMap(share -> Progress.firstNonFinite(share.sums()).stream())
              .findFirst()
              .map(name -> "the gradient of \"" + name + "\" is not finite")
          : Optional.of("the loss is " + loss);
    }
  }

  private final SessionOptions options;
  private final Map<String, String> statePairs;
  private final Map<String, String> gradientNames = new LinkedHashMap<>();
  private final List<LossHead> heads = new ArrayList<>();
  private final ElementType real;
  private final String seed;

  /**
   * Whether one backward pass gives the gradient of the sum of several losses. Accumulated batches
   * can't use that, as each mean has its own divisor, known only after the last batch.
   */
  private final boolean joint;

  private final Session training;
  private final Model evaluating;
  private final Model predicting;
  private @Nullable Session evaluation;
  private @Nullable Session prediction;

  /**
   * Adds the losses and their backward pass.
   *
   * @param carried a normalized model, in which the parameters are initializers of the main graph
   * @param outputs the original model's outputs
   * @param accumulates whether several batches may make up one update
   */
  public TrainingGraph(
      CarriedState carried,
      Set<String> parameters,
      List<String> outputs,
      List<Criterion> criteria,
      boolean accumulates,
      SessionOptions options) {
    this.options = options;
    statePairs = carried.outputToInput();
    joint = criteria.size() > 1 && !accumulates;
    Model model = carried.model().withOpset("ai.rondo", 1);
    real =
        Objects.requireNonNull(model.graph().initializers().get(parameters.iterator().next()))
            .type();
    Graph graph = withParametersAsInputs(model.graph(), parameters);
    Set<String> predicted = new LinkedHashSet<>(outputs);
    List<String> results = new ArrayList<>(statePairs.keySet());
    GraphBuilder builder = Names.builderBeside(model);
    for (Criterion criterion : criteria) {
      LossHead head = new LossHead(builder, model, criterion, joint);
      heads.add(head);
      predicted.add(criterion.output());
      results.add(head.totals());
    }
    Graph withLosses = Graphs.joined(graph, builder.build());
    predicting = returning(model.withGraph(Dropouts.off(graph, Set.of())), predicted);
    evaluating = returning(model.withGraph(Dropouts.off(withLosses, Set.of())), results);

    seed = builder.freshName("dropout_seed");
    parameters.forEach(name -> gradientNames.put(name, builder.freshName("grad_" + name)));
    Autodiff autodiff =
        new Autodiff(model.withGraph(plusInput(Dropouts.on(withLosses, seed, builder), seed)));
    heads.forEach(head -> autodiff.seed(head.seeded(), autodiff.value(head.seed())));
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

  private static Graph plusInput(Graph graph, String name) {
    List<ValueInfo> inputs = new ArrayList<>(graph.inputs());
    inputs.add(ValueInfo.undeclared(name));
    return graph.withInputs(inputs);
  }

  private static Model returning(Model model, Collection<String> outputs) {
    return model.withGraph(model.graph().withOutputs(Graphs.undeclared(outputs)));
  }

  /** Returns the model's own lengths for each trained value whose loss they mask. */
  public Map<String, String> lengths() {
    Map<String, String> lengths = new LinkedHashMap<>();
    heads.forEach(
        head -> head.lengths().ifPresent(name -> lengths.put(head.criterion().output(), name)));
    return lengths;
  }

  /** Returns what the user should know about the losses. */
  public List<String> warnings() {
    return heads.stream().flatMap(head -> head.warning().stream()).distinct().toList();
  }

  /** Returns the number of parts that a batch's gradients come in, each from a pass of its own. */
  public int shareCount() {
    return joint ? 1 : heads.size();
  }

  /**
   * Computes the model's outputs and the trained values, with dropout off. Here and below, the
   * inputs include the parameters and the states.
   */
  public Map<String, Tensor> predict(Map<String, Tensor> inputs) {
    if (prediction == null) {
      prediction = Session.open(predicting, options);
    }
    return prediction.run(inputs);
  }

  /** Computes the loss, with dropout off. */
  public double evaluate(Map<String, Tensor> inputs, Map<String, Expected> targets) {
    if (evaluation == null) {
      evaluation = Session.open(evaluating, options);
    }
    return loss(run(evaluation, inputs, targets, head -> true));
  }

  /** Computes the loss and its gradients, with the dropout masks of a seed. */
  public Outcome differentiate(
      Map<String, Tensor> inputs, Map<String, Expected> targets, long dropoutSeed) {
    Map<String, Tensor> fed = new HashMap<>(inputs);
    fed.put(seed, Tensor.of(new long[] {dropoutSeed}));
    List<Share> shares = new ArrayList<>();
    Map<String, Tensor> results = Map.of();
    for (LossHead own : heads.subList(0, shareCount())) {
      results = run(training, fed, targets, head -> joint || head.equals(own));
      shares.add(new Share(weightOf(own, results), picked(results, gradientNames)));
    }
    Map<String, Tensor> state = new TreeMap<>();
    for (Map.Entry<String, String> pair : statePairs.entrySet()) {
      state.put(pair.getValue(), results.get(pair.getKey()));
    }
    return new Outcome(loss(results), shares, state);
  }

  private Map<String, Tensor> run(
      Session session,
      Map<String, Tensor> inputs,
      Map<String, Expected> targets,
      Predicate<LossHead> counted) {
    Map<String, Tensor> fed = new HashMap<>(inputs);
    for (LossHead head : heads) {
      Expected expected = Objects.requireNonNull(targets.get(head.criterion().output()));
      head.feed(fed, expected, real, counted.test(head));
    }
    try {
      return session.run(fed);
    } catch (InvalidDataException e) {
      heads.forEach(head -> head.rethrowIfOwn(e));
      throw e;
    }
  }

  /** Returns what a pass's gradients must be divided by, or 0 if everything was padding. */
  private double weightOf(LossHead own, Map<String, Tensor> results) {
    return joint
        ? Math.signum(heads.stream().mapToDouble(head -> totals(head, results)[1]).sum())
        : totals(own, results)[1];
  }

  private double loss(Map<String, Tensor> results) {
    double loss = 0;
    for (LossHead head : heads) {
      double[] totals = totals(head, results);
      loss += totals[1] == 0 ? 0 : head.criterion().factor() * (totals[0] / totals[1]);
    }
    return loss;
  }

  private static double[] totals(LossHead head, Map<String, Tensor> results) {
    return Objects.requireNonNull(results.get(head.totals())).toDoubleArray();
  }

  private static Map<String, Tensor> picked(
      Map<String, Tensor> results, Map<String, String> names) {
    Map<String, Tensor> picked = new LinkedHashMap<>();
    names.forEach((key, name) -> picked.put(key, results.get(name)));
    return picked;
  }
}

package ai.rondo.training;

import ai.rondo.RunOptions;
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
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.trainer.CarriedState;
import ai.rondo.internal.trainer.Dropouts;
import ai.rondo.internal.trainer.Parameter;
import ai.rondo.internal.trainer.Progress;
import ai.rondo.internal.trainer.Share;
import ai.rondo.internal.trainer.TrainedWeights;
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
final class TrainingGraph {
  /**
   * What a batch gave.
   *
   * @param loss the weighted sum of the losses' means; a mean of nothing but padding is 0
   * @param shares the gradients, as {@link TrainingGraph#shareCount} parts whose means add up
   * @param state the states for the next chunk, by input name
   */
  record Outcome(double loss, List<Share> shares, Map<String, Tensor> state) {
    /** Says what is not finite, if the loss or a gradient isn't. */
    Optional<String> problem() {
      return Double.isFinite(loss)
          ? shares.stream()
              .flatMap(share -> Parameter.firstNonFinite(share.sums()).stream())
              .findFirst()
              .map(name -> "the gradient of \"" + name + "\" is not finite")
          : Optional.of("the loss is " + loss);
    }
  }

  final List<LossHead> heads = new ArrayList<>();

  private final SessionOptions options;
  private final CarriedState carried;
  private final TrainedWeights weights;
  private final Set<String> inputNames;
  private final Map<String, String> gradientNames = new LinkedHashMap<>();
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
  private @Nullable AnswerReader reader;

  /**
   * Adds the losses and their backward pass.
   *
   * @param carried a normalized model, in which the parameters are initializers of the main graph
   * @param original the model as the caller gave it
   * @param losses each loss, with the value that it is taken of
   */
  TrainingGraph(
      CarriedState carried,
      Graph original,
      TrainedWeights weights,
      List<Map.Entry<String, Loss>> losses,
      TrainingOptions settings) {
    this.carried = carried;
    this.weights = weights;
    options = settings.session;
    joint = losses.size() > 1 && settings.accumulation == 1;
    Set<String> parameters = weights.constants();
    inputNames = new LinkedHashSet<>(Graphs.names(original.inputs()));
    inputNames.removeAll(parameters);
    Model model = carried.model().withOpset(Domains.RONDO, 1);
    real =
        Objects.requireNonNull(model.graph().initializers().get(parameters.iterator().next()))
            .type();
    Graph graph = withParametersAsInputs(model.graph(), parameters);
    Set<String> predicted = new LinkedHashSet<>(Graphs.names(original.outputs()));
    List<String> results = new ArrayList<>(carried.outputToInput().keySet());
    GraphBuilder builder = Names.builderBeside(model);
    for (Map.Entry<String, Loss> loss : losses) {
      LossHead head =
          new LossHead(builder, model, loss.getKey(), loss.getValue(), settings.lengthsMask, joint);
      heads.add(head);
      predicted.add(head.output);
      results.add(head.totals());
    }
    Graph withLosses = Graphs.joined(graph, builder.build());
    predicting = returning(model.withGraph(Dropouts.off(graph, Set.of())), predicted);
    evaluating = returning(model.withGraph(Dropouts.off(withLosses, Set.of())), results);

    seed = builder.freshName("dropout_seed");
    Set<String> read = Graphs.sourcesOf(graph, predicted);
    weights
        .originals()
        .forEach(
            (name, first) -> {
              // A raised cell reads one of the copies that its unrolled steps had.
              if (name.equals(first) || read.contains(name)) {
                gradientNames.put(name, builder.freshName("grad_" + name));
              }
            });
    Autodiff autodiff =
        new Autodiff(model.withGraph(plusInput(Dropouts.on(withLosses, seed, builder), seed)));
    heads.forEach(head -> head.seed(autodiff));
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

  /** Returns the number of parts that a batch's gradients come in, each from a pass of its own. */
  int shareCount() {
    return joint ? 1 : heads.size();
  }

  /** Computes the model's outputs and the trained values, with dropout off and fresh states. */
  Map<String, Tensor> predict(Progress at, Map<String, Tensor> inputs) {
    return prediction().run(feed(at, Map.of(), inputs));
  }

  /** Computes the first loss's answers, with dropout off and fresh states. */
  Optional<Answers> answers(Progress at, Map<String, Tensor> inputs, Target target) {
    LossHead head = heads.get(0);
    if (head.loss.terms != null || head.loss.is(Loss.CTC)) {
      return Optional.empty();
    }
    List<String> wanted =
        head.lengths == null ? List.of(head.output) : List.of(head.output, head.lengths);
    Map<String, Tensor> values =
        prediction().run(feed(at, Map.of(), inputs), RunOptions.defaults().withOutputs(wanted));
    if (reader == null) {
      reader = new AnswerReader(head, options);
    }
    return Optional.of(reader.read(values, target));
  }

  private Session prediction() {
    if (prediction == null) {
      prediction = Session.open(predicting, options);
    }
    return prediction;
  }

  /** Computes the loss, with dropout off and fresh states. */
  double evaluate(Progress at, Batch batch) {
    if (evaluation == null) {
      evaluation = Session.open(evaluating, options);
    }
    return loss(run(evaluation, feed(at, Map.of(), batch.inputs()), batch, head -> true));
  }

  /**
   * Computes the loss and its gradients, with the dropout masks of a seed. NaN in an input's
   * padding never reaches the loss, but may reach a gradient, as 0 · NaN, or a state. If zeros in
   * its place give the same loss, it was padding.
   */
  Outcome differentiate(Progress at, Batch batch, long dropoutSeed) {
    Outcome outcome = pass(at, batch, dropoutSeed);
    if (batch.isFinite()
        || (outcome.problem().isEmpty() && Parameter.firstNonFinite(outcome.state()).isEmpty())) {
      return outcome;
    }
    Outcome zeroed = pass(at, batch.zeroed(), dropoutSeed);
    return zeroed.loss() == outcome.loss() ? zeroed : outcome;
  }

  private Outcome pass(Progress at, Batch batch, long dropoutSeed) {
    Map<String, Tensor> fed = feed(at, at.state(), batch.inputs());
    fed.put(seed, Tensor.of(new long[] {dropoutSeed}));
    List<Share> shares = new ArrayList<>();
    Map<String, Tensor> results = Map.of();
    for (LossHead own : heads.subList(0, shareCount())) {
      results = run(training, fed, batch, head -> joint || head.equals(own));
      Map<String, Tensor> gradients = new HashMap<>();
      for (Map.Entry<String, String> names : gradientNames.entrySet()) {
        gradients.put(names.getKey(), results.get(names.getValue()));
      }
      shares.add(new Share(weightOf(own, results), weights.gathered(gradients)));
    }
    Map<String, Tensor> state = new TreeMap<>();
    for (Map.Entry<String, String> pair : carried.outputToInput().entrySet()) {
      state.put(pair.getValue(), results.get(pair.getKey()));
    }
    return new Outcome(loss(results), shares, state);
  }

  /** Returns the caller's inputs with the states, first ones where none is given, and weights. */
  private Map<String, Tensor> feed(
      Progress at, Map<String, Tensor> state, Map<String, Tensor> inputs) {
    Map<String, Tensor> fed = carried.resume(state, inputs);
    for (String name : inputs.keySet()) {
      if (!inputNames.contains(name)) {
        throw new InvalidDataException(
            "the model has no input \"" + name + "\", expected one of " + inputNames);
      }
    }
    fed.putAll(inputs);
    fed.putAll(weights.spread(at.weights()));
    return fed;
  }

  private Map<String, Tensor> run(
      Session session, Map<String, Tensor> fed, Batch batch, Predicate<LossHead> counted) {
    for (LossHead head : heads) {
      Target target = Objects.requireNonNull(batch.targets().get(head.output));
      head.feed(fed, target, real, counted.test(head));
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
      loss += totals[1] == 0 ? 0 : head.loss.factor * (totals[0] / totals[1]);
    }
    return loss;
  }

  private static double[] totals(LossHead head, Map<String, Tensor> results) {
    return Objects.requireNonNull(results.get(head.totals())).toDoubleArray();
  }
}

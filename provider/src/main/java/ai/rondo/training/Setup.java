package ai.rondo.training;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.stream.Fingerprint;
import ai.rondo.internal.trainer.Batch;
import ai.rondo.internal.trainer.CarriedState;
import ai.rondo.internal.trainer.Checkpoints;
import ai.rondo.internal.trainer.Criterion;
import ai.rondo.internal.trainer.Expected;
import ai.rondo.internal.trainer.ParameterChoice;
import ai.rondo.internal.trainer.Progress;
import ai.rondo.internal.trainer.TrainedValues;
import ai.rondo.internal.trainer.TrainedWeights;
import ai.rondo.internal.trainer.TrainingGraph;
import ai.rondo.internal.trainer.TrainingGraph.Outcome;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * A model made ready for a trainer. It holds all that follows from the options, which no step
 * changes.
 */
final class Setup {
  final List<String> trainedValues;
  final TrainedWeights weights;
  final String fingerprint;
  final WeightPlan plan;

  /** The progress before the first step. */
  final Progress start;

  private final Set<String> inputNames;
  private final CarriedState carried;
  private final TrainingGraph graph;
  private final String settings;
  final String frozen;
  private final Map<String, String> stateKeys;

  /**
   * Prepares a model for training.
   *
   * @param wishes which constants to train: those of the options, or those of a checkpoint
   */
  Setup(Model model, TrainingOptions options, ParameterChoice.Wishes wishes) {
    Session original = Session.open(model, options.session);
    List<String> outputs = Graphs.names(original.outputs());
    if (options.output == null && outputs.isEmpty()) {
      throw new InvalidDataException("the model has no output to train on");
    }
    List<Criterion> criteria = new ArrayList<>();
    String first = options.output != null ? options.output : outputs.get(0);
    criteria.add(options.loss.of(first, options.lengthsMask));
    for (Map.Entry<String, Loss> added : options.addedLosses) {
      criteria.add(added.getValue().of(added.getKey(), options.lengthsMask));
    }
    trainedValues = criteria.stream().map(Criterion::output).distinct().toList();
    TrainedValues.check(model, trainedValues);

    ParameterChoice choice = ParameterChoice.of(model, trainedValues, wishes);
    weights = new TrainedWeights(choice, trainedValues);
    Set<String> constants = weights.constants();
    inputNames = new LinkedHashSet<>(Graphs.names(model.graph().inputs()));
    inputNames.removeAll(constants);

    Model hoisted = choice.constants().hoisted();
    carried =
        options.hiddenState
            ? CarriedState.hidden(hoisted, original)
            : CarriedState.paired(hoisted, options.statePairs, original);
    graph =
        new TrainingGraph(
            carried, constants, outputs, criteria, options.accumulation > 1, options.session);
    Fingerprint digests = new Fingerprint(hoisted, constants);
    fingerprint = HexFormat.of().formatHex(digests.with(weights.signature(), trainedValues));
    stateKeys = carried.storedKeys(digests);
    settings = options.settings();
    frozen = new TreeSet<>(options.frozen).toString();
    start =
        Progress.start(
            weights.initial(), options.optimizer.rule(), options.optimizer.learningRate());

    List<String> warnings = new ArrayList<>(choice.warnings());
    warnings.addAll(graph.warnings());
    if (!wishes.equals(options.wishes())) {
      warnings.add(
          "the checkpoint's run "
              + (wishes.tying() ? "" : "tied no copies and ")
              + "trained other weights than a new run would, and it goes on that way");
    }
    plan = new WeightPlan(choice, graph.lengths(), warnings);
  }

  /** Returns a batch, after checking that it has a target for each trained value. */
  Batch batch(Map<String, Tensor> inputs, Map<String, Target> targets) {
    if (!targets.keySet().equals(Set.copyOf(trainedValues))) {
      throw new InvalidDataException(
          "found targets for "
              + new TreeSet<>(targets.keySet())
              + ", expected one for each of "
              + trainedValues);
    }
    Map<String, Expected> expected = new HashMap<>();
    targets.forEach((name, target) -> expected.put(name, target.expected));
    return new Batch(inputs, expected);
  }

  /** Returns the carried states before a sequence's first chunk. */
  Map<String, Tensor> startState(Map<String, Tensor> inputs) {
    return carried.start().apply(inputs);
  }

  Map<String, Tensor> nextState(Progress at, Map<String, Tensor> inputs) {
    return carried.resume(at.state(), inputs);
  }

  Map<String, Tensor> predict(Progress at, Map<String, Tensor> inputs) {
    return graph.predict(feed(at, startState(inputs), inputs));
  }

  double evaluate(Progress at, Batch batch) {
    return graph.evaluate(feed(at, startState(batch.inputs()), batch.inputs()), batch.targets());
  }

  /**
   * Takes a batch's gradients. NaN in an input's padding never reaches the loss, but may reach a
   * gradient, as 0 · NaN, or a state. If zeros in its place give the same loss, it was padding.
   */
  Outcome differentiate(Progress at, Map<String, Tensor> state, Batch batch, long dropoutSeed) {
    Outcome outcome = pass(at, state, batch, dropoutSeed);
    if (batch.isFinite()
        || (outcome.problem().isEmpty() && Progress.firstNonFinite(outcome.state()).isEmpty())) {
      return outcome;
    }
    Outcome zeroed = pass(at, state, batch.zeroed(), dropoutSeed);
    return zeroed.loss() == outcome.loss() ? zeroed : outcome;
  }

  private Outcome pass(Progress at, Map<String, Tensor> state, Batch batch, long dropoutSeed) {
    Outcome outcome =
        graph.differentiate(feed(at, state, batch.inputs()), batch.targets(), dropoutSeed);
    return new Outcome(
        outcome.loss(), outcome.shares().stream().map(weights::gathered).toList(), outcome.state());
  }

  private Map<String, Tensor> feed(
      Progress at, Map<String, Tensor> state, Map<String, Tensor> inputs) {
    for (String name : inputs.keySet()) {
      if (!inputNames.contains(name)) {
        throw new InvalidDataException(
            "the model has no input \"" + name + "\", expected one of " + inputNames);
      }
    }
    Map<String, Tensor> fed = new HashMap<>(state);
    fed.putAll(inputs);
    fed.putAll(weights.spread(at.weights()));
    return fed;
  }

  /** Returns what a checkpoint of this setup holds. */
  Checkpoints.Content content(Progress at, Map<String, Tensor> notes) {
    return new Checkpoints.Content(
        fingerprint, settings, frozen, stateKeys, graph.shareCount(), at, notes);
  }
}

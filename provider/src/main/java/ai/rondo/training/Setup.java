package ai.rondo.training;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.cells.Cells;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.session.SessionAccess;
import ai.rondo.internal.stream.Fingerprint;
import ai.rondo.internal.trainer.CarriedState;
import ai.rondo.internal.trainer.Checkpoints;
import ai.rondo.internal.trainer.ParameterChoice;
import ai.rondo.internal.trainer.Progress;
import ai.rondo.internal.trainer.TrainedValues;
import ai.rondo.internal.trainer.TrainedWeights;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A model made ready for a trainer. It holds all that follows from the options, which no step
 * changes.
 */
final class Setup {
  final List<String> trainedValues;
  final TrainedWeights weights;
  final TrainingGraph graph;
  final Checkpoints.Run run;
  final WeightPlan plan;

  /** Why no step may be taken. A checkpoint, which brings its own setup, can still be restored. */
  final Optional<String> refusal;

  /** The progress before the first step. */
  final Progress start;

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
    List<Map.Entry<String, Loss>> losses = new ArrayList<>(options.addedLosses);
    losses.add(
        0, Map.entry(options.output != null ? options.output : outputs.get(0), options.loss));
    trainedValues = losses.stream().map(Map.Entry::getKey).distinct().toList();
    TrainedValues.check(model, trainedValues);

    ParameterChoice choice = ParameterChoice.of(model, trainedValues, wishes);
    weights = new TrainedWeights(choice, trainedValues);
    Model hoisted = choice.constants.hoisted();
    Environment environment = SessionAccess.modelOf(original).environment();
    Model raised = Cells.forTraining(hoisted, environment, weights.originals(), trainedValues);
    CarriedState carried =
        options.hiddenState
            ? CarriedState.hidden(raised, original)
            : CarriedState.paired(raised, options.statePairs, original);
    graph = new TrainingGraph(carried, model.graph(), weights, losses, options);
    Fingerprint digests = new Fingerprint(hoisted, weights.constants());
    digests.follow(raised.graph());
    run =
        new Checkpoints.Run(
            HexFormat.of().formatHex(digests.with(weights.signature(), trainedValues)),
            options.settings(),
            new TreeSet<>(options.frozen)
                + (options.unfrozen.isEmpty() ? "" : " but " + new TreeSet<>(options.unfrozen)),
            carried.storedKeys(digests),
            graph.shareCount());
    start =
        Progress.start(weights.initial(), options.optimizer.rule, options.optimizer.learningRate());

    Map<String, String> lengths = new LinkedHashMap<>();
    Set<String> warnings = new LinkedHashSet<>();
    for (LossHead head : graph.heads) {
      if (head.lengths != null) {
        lengths.put(head.output, head.lengths);
      }
    }
    if (!wishes.equals(options.wishes())) {
      warnings.add(
          "the checkpoint's run "
              + (wishes.tying() ? "" : "tied no copies and ")
              + "trained other weights than a new run would, and it goes on that way");
    }
    refusal = choice.refusal();
    plan = new WeightPlan(choice, lengths, warnings);
  }

  /** Returns a batch, after checking that it has a target for each trained value. */
  Batch batch(Map<String, Tensor> inputs, Map<String, Target> targets) {
    if (!targets.keySet().equals(Set.copyOf(trainedValues))) {
      throw new InvalidDataException(
          "found targets for %s, expected one for each of %s"
              .formatted(new TreeSet<>(targets.keySet()), trainedValues));
    }
    return new Batch(inputs, targets);
  }
}

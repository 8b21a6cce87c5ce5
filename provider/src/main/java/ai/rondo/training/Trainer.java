package ai.rondo.training;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.NonFiniteLossException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.trainer.Checkpoints;
import ai.rondo.internal.trainer.Dropouts;
import ai.rondo.internal.trainer.Parameter;
import ai.rondo.internal.trainer.ParameterChoice;
import ai.rondo.internal.trainer.Progress;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.TrainingGraph.Outcome;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Trains the weights of a model. One thread uses it at a time.
 *
 * <p>Every Dropout node is on during a {@link #step}, and off otherwise. The same model, options
 * and batches give the same weights, bit for bit, on any number of threads.
 */
public final class Trainer {
  /** Spreads seeds apart, so that neighbouring ones share no step's masks. */
  private static final long SEED_SPACING = 0x2545F4914F6CDD1DL;

  private final Model source;
  private final TrainingOptions options;
  private Setup setup;
  private Progress progress;

  /** The parameters before the last update, which gave a finite loss. */
  private Map<String, Parameter> previous;

  private Trainer(Model model, TrainingOptions options) {
    this.options = options;
    source = model;
    setup = new Setup(model, options, options.wishes());
    progress = setup.start;
    previous = progress.parameters();
  }

  /**
   * Starts training from a model's own weights.
   *
   * @throws UnsupportedModelException naming the node, if one that lies between a trained weight
   *     and the output has no gradient
   * @throws InvalidDataException if the options name something that the model lacks
   */
  public static Trainer of(Model model, TrainingOptions options) {
    Objects.requireNonNull(model, "model is null");
    Objects.requireNonNull(options, "options is null");
    return new Trainer(model, options);
  }

  /**
   * Returns what is trained, tied and frozen, and why.
   *
   * @since 0.2.0
   */
  public WeightPlan plan() {
    return setup.plan;
  }

  /**
   * Learns from one batch: takes its gradients and, once enough have accumulated, updates the
   * weights. A step that throws is not counted, and leaves the carried state as it was.
   *
   * @param inputs the model's inputs
   * @param target what the output should have been; see {@link Loss}
   * @return the batch's mean loss before the update
   * @throws InvalidDataException if the model's file lists a parameter that its graph has lost, and
   *     the options don't freeze it
   * @throws NonFiniteLossException if the loss, a gradient or an updated weight is not finite. The
   *     weights stay as they are, unless the last update is to blame: then that is undone.
   */
  public double step(Map<String, Tensor> inputs, Tensor target) {
    return step(inputs, Target.of(target));
  }

  /**
   * As {@link #step(Map, Tensor)}, with a target that may have masks, weights or lengths.
   *
   * @since 0.2.0
   */
  public double step(Map<String, Tensor> inputs, Target target) {
    return step(inputs, Map.of(setup.trainedValues.get(0), target));
  }

  /**
   * As {@link #step(Map, Tensor)}, with a target for each value that a loss is taken of.
   *
   * @return the weighted sum of the batch's mean losses before the update
   * @since 0.2.0
   */
  public double step(Map<String, Tensor> inputs, Map<String, Target> targets) {
    if (setup.refusal.isPresent()) {
      throw new InvalidDataException(setup.refusal.get());
    }
    Batch batch = setup.batch(inputs, targets);
    Outcome outcome = differentiate(progress, batch);
    Optional<String> problem = outcome.problem();
    if (problem.isPresent()) {
      Progress earlier = progress.withParameters(previous);
      boolean undo = differentiate(earlier, batch).problem().isEmpty();
      progress = undo ? earlier : progress;
      String cause =
          batch
              .nonFiniteInput()
              .map(name -> ", and input \"" + name + "\" is not finite")
              .orElse("");
      throw stopped(
          undo ? problem.get() : problem.get() + cause,
          undo ? "the update that led to it was undone" : "the weights are unchanged");
    }
    Progress next = progress.after(outcome.shares(), outcome.state());
    if (next.pendingBatches() >= options.accumulation) {
      update(next);
    } else {
      progress = next;
    }
    return outcome.loss();
  }

  /**
   * Updates the weights now with whatever gradients have accumulated, as at the end of the data.
   */
  public void flush() {
    if (progress.pendingBatches() > 0) {
      update(progress);
    }
  }

  /** Returns a batch's mean loss, without dropout and from a fresh state. It changes nothing. */
  public double evaluate(Map<String, Tensor> inputs, Tensor target) {
    return evaluate(inputs, Target.of(target));
  }

  /**
   * As {@link #evaluate(Map, Tensor)}, with a target that may have masks, weights or lengths.
   *
   * @since 0.2.0
   */
  public double evaluate(Map<String, Tensor> inputs, Target target) {
    return evaluate(inputs, Map.of(setup.trainedValues.get(0), target));
  }

  /**
   * As {@link #evaluate(Map, Tensor)}, with a target for each value that a loss is taken of.
   *
   * @since 0.2.0
   */
  public double evaluate(Map<String, Tensor> inputs, Map<String, Target> targets) {
    return setup.graph.evaluate(progress, setup.batch(inputs, targets));
  }

  /**
   * Runs the model on the current weights, without dropout and from a fresh state. It changes
   * nothing, and all calls share one session.
   *
   * @return the model's outputs by name, and then any inner value that is trained on
   * @since 0.2.0
   */
  public Map<String, Tensor> predict(Map<String, Tensor> inputs) {
    return setup.graph.predict(progress, inputs);
  }

  /**
   * Sets the model's answers beside a target, as the first loss reads both, without dropout and
   * from a fresh state. It changes nothing.
   *
   * @return nothing for CTC or a custom loss, which have no answer for each element of the target
   * @since 0.3.0
   */
  public Optional<Answers> answers(Map<String, Tensor> inputs, Target target) {
    return setup.graph.answers(progress, inputs, target);
  }

  /**
   * Returns the options that it was started with.
   *
   * @since 0.3.0
   */
  public TrainingOptions options() {
    return options;
  }

  /**
   * Returns the names of the values that losses are taken of, that of the first loss first.
   *
   * @since 0.3.0
   */
  public List<String> trainedValues() {
    return setup.trainedValues;
  }

  /** Forgets the carried state, so that the next step starts new sequences. */
  public void resetState() {
    progress = progress.withState(Map.of());
  }

  /** Sets the rate of the updates to come, as a schedule would. */
  public void setLearningRate(double rate) {
    progress = progress.withLearningRate(Optimizer.notNegative("the learning rate", rate));
  }

  /** Returns the number of steps taken, those before a restored checkpoint included. */
  public long steps() {
    return progress.steps();
  }

  /** Returns the current values of the weights that are trained, by name. A copy has none. */
  public Map<String, Tensor> parameters() {
    return Collections.unmodifiableMap(progress.weights());
  }

  /**
   * Returns the original model with the current weights. Nothing else changes, except that a
   * Dropout node loses a {@code training_mode} that is not an input of the model, and that
   * constants which the exporter merged only for being equal are apart.
   */
  public Model model() {
    return Dropouts.off(setup.weights.modelWith(progress.weights()));
  }

  /** Writes, atomically, all that {@link #restoreCheckpoint} needs to go on bit for bit. */
  public void saveCheckpoint(Path file) {
    saveCheckpoint(file, Map.of());
  }

  /** Writes a checkpoint that also holds the caller's notes, such as the losses so far. */
  public void saveCheckpoint(Path file, Map<String, Tensor> notes) {
    AtomicFile.write(file, Checkpoints.write(setup.run, progress, notes));
  }

  /**
   * Goes on from a checkpoint, and returns its notes. Training continues on the weights that the
   * checkpoint holds, as {@link #plan} then shows. The caller resumes the data at batch {@link
   * #steps}.
   *
   * @throws InvalidDataException if the file is damaged, or from another model or other options.
   *     The trainer is then unchanged.
   */
  public Map<String, Tensor> restoreCheckpoint(Path file) {
    try {
      Checkpoints stored = new Checkpoints(FileBytes.read(file));
      Setup fitting = setupFor(stored);
      progress = stored.read(fitting.run, fitting.start);
      previous = progress.parameters();
      setup = fitting;
      return stored.notes();
    } catch (InvalidDataException e) {
      throw new InvalidDataException(file + ": " + e.getMessage(), e);
    }
  }

  /** Returns the setup that trains what a checkpoint holds, whatever a new run would choose. */
  private Setup setupFor(Checkpoints stored) {
    if (stored.isOf(setup.run) && setup.refusal.isEmpty()) {
      return setup;
    }
    InvalidDataException refusal =
        new InvalidDataException(
            "the checkpoint is of another model, or of one with other weights frozen or tied");
    if (stored.mayHaveFrozen(setup.run)) {
      for (ParameterChoice.Wishes wishes : options.wishes().toTrain(stored.parameters())) {
        try {
          Setup candidate = new Setup(source, options, wishes);
          if (stored.isOf(candidate.run)) {
            return candidate;
          }
        } catch (InvalidDataException | UnsupportedModelException lacksAParameter) {
          refusal.addSuppressed(lacksAParameter);
        }
      }
    }
    throw refusal;
  }

  private void update(Progress before) {
    Progress after =
        before.updated(options.optimizer.rule, options.clipNorm, setup.weights::isNested);
    for (Map.Entry<String, Parameter> updated : after.parameters().entrySet()) {
      if (updated.getValue().overflows()) {
        throw stopped(
            "the update of \"" + updated.getKey() + "\" is not finite",
            "the weights are unchanged");
      }
    }
    previous = before.parameters();
    progress = after;
  }

  private Outcome differentiate(Progress at, Batch batch) {
    return setup.graph.differentiate(at, batch, options.seed * SEED_SPACING + at.steps());
  }

  private NonFiniteLossException stopped(String problem, String consequence) {
    return new NonFiniteLossException(
        "at step " + (progress.steps() + 1) + ", " + problem + "; " + consequence);
  }
}

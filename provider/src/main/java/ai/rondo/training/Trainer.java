package ai.rondo.training;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.NonFiniteLossException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.autodiff.Autodiff;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.stream.Fingerprint;
import ai.rondo.internal.trainer.CarriedState;
import ai.rondo.internal.trainer.Checkpoints;
import ai.rondo.internal.trainer.Dropouts;
import ai.rondo.internal.trainer.ModelConstants;
import ai.rondo.internal.trainer.Parameter;
import ai.rondo.internal.trainer.ParameterChoice;
import ai.rondo.internal.trainer.Progress;
import ai.rondo.internal.trainer.TrainingGraph;
import ai.rondo.internal.trainer.TrainingGraph.Outcome;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Trains the weights of a model. One thread uses it at a time.
 *
 * <p>Every Dropout node is on during a {@link #step}, and off otherwise. The same model, options
 * and batches give the same weights, bit for bit, on any number of threads.
 */
public final class Trainer {
  /** Spreads seeds apart, so that neighbouring ones share no step's masks. */
  private static final long SEED_SPACING = 0x2545F4914F6CDD1DL;

  private final TrainingOptions options;
  private final ModelConstants weights;
  private final Set<String> inputNames = new LinkedHashSet<>();
  private final CarriedState carried;
  private final TrainingGraph graph;
  private final String fingerprint;
  private final Map<String, String> stateKeys;
  private Progress progress;

  /** The parameters before the last update, which gave a finite loss. */
  private Map<String, Parameter> previous;

  private Trainer(Model model, TrainingOptions options) {
    this.options = options;
    Session original = Session.open(model, options.session);
    weights = new ModelConstants(model);
    Model hoisted = weights.hoisted();
    if (options.output == null && original.outputs().isEmpty()) {
      throw new InvalidDataException("the model has no output to train on");
    }
    String output =
        options.output != null
            ? new Autodiff(hoisted).value(options.output).name()
            : original.outputs().get(0).name();
    Map<String, Tensor> chosen =
        ParameterChoice.of(weights, output, options.parameters, options.frozen);
    model.graph().inputs().stream()
        .map(ValueInfo::name)
        .filter(name -> !chosen.containsKey(name))
        .forEach(inputNames::add);

    carried =
        options.hiddenState
            ? CarriedState.hidden(hoisted)
            : CarriedState.paired(hoisted, options.statePairs, original);
    Map<String, Attribute> objective =
        options.loss.attributes(TrainingGraph.comesFromSoftmax(hoisted.graph(), output));
    graph =
        new TrainingGraph(
            carried.model(),
            chosen.keySet(),
            original.outputs().stream().map(ValueInfo::name).toList(),
            output,
            carried.outputToInput(),
            objective,
            options.session);
    Fingerprint digests = new Fingerprint(hoisted, chosen.keySet());
    fingerprint =
        HexFormat.of().formatHex(digests.with(new TreeSet<>(chosen.keySet()), List.of(output)));
    stateKeys = carried.storedKeys(digests);
    progress = Progress.start(chosen, options.optimizer.rule(), options.optimizer.learningRate());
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
    return new Trainer(model, options);
  }

  /**
   * Learns from one batch: takes its gradients and, once enough have accumulated, updates the
   * weights. A step that throws is not counted, and leaves the carried state as it was.
   *
   * @param inputs the model's inputs
   * @param target what the output should have been; see {@link Loss}
   * @return the batch's mean loss before the update
   * @throws NonFiniteLossException if the loss, a gradient or an updated weight is not finite. The
   *     weights stay as they are, unless the last update is to blame: then that is undone.
   */
  public double step(Map<String, Tensor> inputs, Tensor target) {
    Map<String, Tensor> state = progress.state().isEmpty() ? startState(inputs) : progress.state();
    Outcome outcome = differentiate(progress, state, inputs, target);
    Optional<String> problem = problemWith(outcome);
    if (problem.isPresent()) {
      Progress earlier = progress.withParameters(previous);
      boolean undo = problemWith(differentiate(earlier, state, inputs, target)).isEmpty();
      progress = undo ? earlier : progress;
      throw stopped(
          problem.get(),
          undo ? "the update that led to it was undone" : "the weights are unchanged");
    }
    Progress next = progress.after(outcome.terms(), outcome.gradients(), outcome.state());
    if (next.pending().batches() >= options.accumulation) {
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
    if (progress.pending().batches() > 0) {
      update(progress);
    }
  }

  /** Returns a batch's mean loss, without dropout and from a fresh state. It changes nothing. */
  public double evaluate(Map<String, Tensor> inputs, Tensor target) {
    return graph.evaluate(feed(progress, startState(inputs), inputs), target).loss();
  }

  /**
   * Runs the model on the current weights, without dropout and from a fresh state. It changes
   * nothing, and all calls share one session.
   *
   * @return the model's outputs by name, and then any inner value that is trained on
   * @since 0.2.0
   */
  public Map<String, Tensor> predict(Map<String, Tensor> inputs) {
    return graph.predict(feed(progress, startState(inputs), inputs));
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

  /** Returns the current values of the weights that are trained, by name. */
  public Map<String, Tensor> parameters() {
    return Collections.unmodifiableMap(progress.weights());
  }

  /**
   * Returns the original model with the current weights. Nothing else changes, except that a
   * Dropout node loses a {@code training_mode} that is not an input of the model.
   */
  public Model model() {
    return Dropouts.off(weights.with(progress.weights()));
  }

  /** Writes, atomically, all that {@link #restoreCheckpoint} needs to go on bit for bit. */
  public void saveCheckpoint(Path file) {
    saveCheckpoint(file, Map.of());
  }

  /** Writes a checkpoint that also holds the caller's notes, such as the losses so far. */
  public void saveCheckpoint(Path file, Map<String, Tensor> notes) {
    AtomicFile.write(file, Checkpoints.write(content(notes)));
  }

  /**
   * Goes on from a checkpoint, and returns its notes. The caller resumes the data at batch {@link
   * #steps}.
   *
   * @throws InvalidDataException if the file is damaged, or from another model or other options.
   *     The trainer is then unchanged.
   */
  public Map<String, Tensor> restoreCheckpoint(Path file) {
    try {
      Checkpoints.Content content = Checkpoints.read(FileBytes.read(file), content(Map.of()));
      progress = content.progress();
      previous = progress.parameters();
      return Collections.unmodifiableMap(content.notes());
    } catch (InvalidDataException e) {
      throw new InvalidDataException(file + ": " + e.getMessage(), e);
    }
  }

  private Checkpoints.Content content(Map<String, Tensor> notes) {
    return new Checkpoints.Content(fingerprint, options.settings(), stateKeys, progress, notes);
  }

  private void update(Progress before) {
    Progress after = before.updated(options.optimizer.rule(), options.clipNorm, weights::isNested);
    Optional<String> overflow = after.firstOverflow();
    if (overflow.isPresent()) {
      throw stopped(
          "the update of \"" + overflow.get() + "\" is not finite", "the weights are unchanged");
    }
    previous = before.parameters();
    progress = after;
  }

  private Outcome differentiate(
      Progress at, Map<String, Tensor> state, Map<String, Tensor> inputs, Tensor target) {
    return graph.differentiate(
        feed(at, state, inputs), target, options.seed * SEED_SPACING + at.steps());
  }

  private Map<String, Tensor> startState(Map<String, Tensor> inputs) {
    return carried.start().apply(inputs);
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
    fed.putAll(at.weights());
    return fed;
  }

  private static Optional<String> problemWith(Outcome outcome) {
    return Double.isFinite(outcome.sum())
        ? Progress.firstNonFinite(outcome.gradients())
            .map(name -> "the gradient of \"" + name + "\" is not finite")
        : Optional.of("the loss is " + outcome.loss());
  }

  private NonFiniteLossException stopped(String problem, String consequence) {
    return new NonFiniteLossException(
        "at step " + (progress.steps() + 1) + ", " + problem + "; " + consequence);
  }
}

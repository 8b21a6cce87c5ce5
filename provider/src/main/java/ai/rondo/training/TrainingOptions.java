package ai.rondo.training;

import ai.rondo.SessionOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.trainer.Decimals;
import ai.rondo.internal.trainer.ParameterChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link Trainer}. They are immutable: each {@code with} method returns a copy.
 */
public final class TrainingOptions {
  Loss loss;
  Optimizer optimizer;
  @Nullable String output;
  @Nullable List<String> parameters;
  List<String> frozen = List.of();
  List<String> unfrozen = List.of();
  List<Map.Entry<String, Loss>> addedLosses = List.of();
  boolean tying = true;
  boolean keepPadding;
  boolean lengthsMask = true;
  double clipNorm;
  int accumulation = 1;
  long seed;
  Map<String, String> statePairs = Map.of();
  boolean hiddenState;
  SessionOptions session = SessionOptions.defaults();

  private TrainingOptions(Loss loss, Optimizer optimizer) {
    this.loss = loss;
    this.optimizer = optimizer;
  }

  /** Returns options that train every weight on the model's first output, one update per batch. */
  public static TrainingOptions of(Loss loss, Optimizer optimizer) {
    return new TrainingOptions(Objects.requireNonNull(loss), Objects.requireNonNull(optimizer));
  }

  /**
   * Returns options for the mean squared error, and Adam at a rate of 0.001.
   *
   * @since 0.3.0
   */
  public static TrainingOptions defaults() {
    return of(Loss.meanSquaredError(), Optimizer.adam(1e-3));
  }

  /**
   * Returns the first loss.
   *
   * @since 0.3.0
   */
  public Loss loss() {
    return loss;
  }

  /**
   * Returns the optimizer.
   *
   * @since 0.3.0
   */
  public Optimizer optimizer() {
    return optimizer;
  }

  /**
   * Replaces the first loss and the optimizer, and keeps all other settings.
   *
   * @since 0.3.0
   */
  public TrainingOptions with(Loss newLoss, Optimizer newOptimizer) {
    return copy(
        options -> {
          options.loss = Objects.requireNonNull(newLoss);
          options.optimizer = Objects.requireNonNull(newOptimizer);
        });
  }

  /** Compares this output, or any other value of the main graph, with the target. */
  public TrainingOptions withOutput(String name) {
    return copy(options -> options.output = name);
  }

  /**
   * Adds the loss of a further output, or of any other value of the main graph. Training minimises
   * the sum of all the losses, in which {@link Loss#times} gives each its weight.
   *
   * @since 0.2.0
   */
  public TrainingOptions withAddedLoss(String name, Loss added) {
    List<Map.Entry<String, Loss>> all = new ArrayList<>(addedLosses);
    all.add(Map.entry(name, added));
    return copy(options -> options.addedLosses = all);
  }

  /** Trains these floating-point constants and their copies, in place of the weights. */
  public TrainingOptions withParameters(List<String> names) {
    return copy(options -> options.parameters = List.copyOf(names));
  }

  /**
   * Leaves alone the weights that match one of the patterns, in which {@code *} stands for any
   * text. A pattern is held against a weight's name, its copies' names, the path of each module
   * that uses it, such as {@code fc}, and its likely name there, such as {@code fc.weight}. A
   * pattern that matches no weight is an error.
   */
  public TrainingOptions withFrozen(List<String> patterns) {
    return copy(options -> options.frozen = List.copyOf(patterns));
  }

  /**
   * Trains the constants that match one of the patterns although the {@link WeightPlan} has them
   * fixed, and the padding row of an embedding that matches. The patterns are those of {@link
   * #withFrozen}, which wins where both match. What is not used as a weight is, such as an epsilon
   * or a running mean, matches only its own name.
   *
   * @since 0.3.0
   */
  public TrainingOptions withUnfrozen(List<String> patterns) {
    return copy(options -> options.unfrozen = List.copyOf(patterns));
  }

  /**
   * Says whether equal or transposed copies of a weight are one parameter, as they are by default.
   * {@link Trainer#plan} lists them.
   *
   * @since 0.2.0
   */
  public TrainingOptions withTying(boolean tie) {
    return copy(options -> options.tying = tie);
  }

  /**
   * Keeps every all-zero row of an embedding zero. By default only its padding row is left alone.
   *
   * @since 0.2.0
   */
  public TrainingOptions withPaddingRowsKept() {
    return copy(options -> options.keepPadding = true);
  }

  /**
   * Counts every step of an output. By default, the lengths that a model gives a recurrent layer
   * mask the losses of the values that have that layer's steps.
   *
   * @since 0.2.0
   */
  public TrainingOptions withLengthsIgnored() {
    return copy(options -> options.lengthsMask = false);
  }

  /** Scales the gradients down whenever their joint L2 norm exceeds this; 0 turns that off. */
  public TrainingOptions withClipNorm(double norm) {
    return copy(options -> options.clipNorm = Optimizer.notNegative("the clipping norm", norm));
  }

  /** Updates once for this many batches, as if they were one, whatever their sizes. */
  public TrainingOptions withAccumulation(int batches) {
    if (batches < 1) {
      throw new InvalidDataException(
          "the accumulation is " + batches + ", expected at least 1 batch");
    }
    return copy(options -> options.accumulation = batches);
  }

  /** Sets the seed of the dropout masks, 0 by default. */
  public TrainingOptions withSeed(long value) {
    return copy(options -> options.seed = value);
  }

  /**
   * Truncates backpropagation for a model that exposes no state: each step is a chunk of time, and
   * starts from the states in which the last one left the forward recurrent nodes.
   */
  public TrainingOptions withCarriedState() {
    return copy(
        options -> {
          options.hiddenState = true;
          options.statePairs = Map.of();
        });
  }

  /**
   * Truncates backpropagation for a model that exposes its state: each step is a chunk of time, and
   * is fed some of the last one's outputs. A state starts as zeros; feeding it overrides it.
   *
   * @param outputToInput for each output that is a state, the input that takes it
   */
  public TrainingOptions withCarriedState(Map<String, String> outputToInput) {
    return copy(
        options -> {
          options.hiddenState = false;
          options.statePairs = new TreeMap<>(outputToInput);
        });
  }

  /** Sets the threads, kernels and limits. */
  public TrainingOptions withSessionOptions(SessionOptions value) {
    return copy(options -> options.session = Objects.requireNonNull(value));
  }

  private TrainingOptions copy(Consumer<TrainingOptions> change) {
    TrainingOptions copy = new TrainingOptions(loss, optimizer);
    copy.output = output;
    copy.parameters = parameters;
    copy.frozen = frozen;
    copy.unfrozen = unfrozen;
    copy.addedLosses = addedLosses;
    copy.tying = tying;
    copy.keepPadding = keepPadding;
    copy.lengthsMask = lengthsMask;
    copy.clipNorm = clipNorm;
    copy.accumulation = accumulation;
    copy.seed = seed;
    copy.statePairs = statePairs;
    copy.hiddenState = hiddenState;
    copy.session = session;
    change.accept(copy);
    return copy;
  }

  ParameterChoice.Wishes wishes() {
    return new ParameterChoice.Wishes(
        parameters, frozen, unfrozen, tying, ParameterChoice.Rules.INFORMED, keepPadding);
  }

  /** Describes what a resumed run must share. Checkpoints hold this text, so it must not change. */
  String settings() {
    StringJoiner pairs = new StringJoiner(", ", "[", "]");
    statePairs.forEach((output, input) -> pairs.add(output + " to " + input));
    StringJoiner losses = new StringJoiner(" plus ").add(loss.toString());
    addedLosses.forEach(added -> losses.add(added.getValue() + " of " + added.getKey()));
    String state = hiddenState ? "hidden" : pairs.toString();
    return "%s; %s; clipping %s; accumulation %s; seed %s; state %s"
            .formatted(losses, optimizer, Decimals.of(clipNorm), accumulation, seed, state)
        + (keepPadding ? "; padding rows kept" : "")
        + (lengthsMask ? "" : "; lengths ignored");
  }
}

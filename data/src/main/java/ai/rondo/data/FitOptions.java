package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * The settings of a {@link Fit}. They are immutable: each {@code with} method returns a copy.
 *
 * @since 0.2.0
 */
public final class FitOptions {
  private static final int PATIENCE = 20;
  private static final int MOST_EPOCHS = 200;

  /** The epochs of a run that nothing can stop early. */
  private static final int FIXED_EPOCHS = 10;

  OptionalInt epochs = OptionalInt.empty();
  OptionalInt batchSize = OptionalInt.empty();
  double validationShare = 0.1;
  int leastBatches = 1;
  int seed;
  OptionalInt patience = OptionalInt.empty();
  Optional<Boolean> keepsBest = Optional.empty();
  boolean holdsOutEnd;
  Schedule schedule = Schedule.CONSTANT;
  int warmUp;
  boolean tests;
  Optional<Path> checkpoint = Optional.empty();

  private FitOptions() {}

  /**
   * Returns options that hold out a tenth, and train in batches of 32 for up to 200 epochs. They
   * stop after 20 without a better validation loss, and keep the best. If nothing is held out or
   * the patience is 0, there are 10 epochs.
   */
  public static FitOptions defaults() {
    return new FitOptions();
  }

  /** Returns the most passes over the data. */
  public int epochs() {
    return epochs.orElse(patience() > 0 ? MOST_EPOCHS : FIXED_EPOCHS);
  }

  int patience() {
    return patience.orElse(validationShare > 0 ? PATIENCE : 0);
  }

  boolean keepsBest() {
    return keepsBest.orElse(validationShare > 0);
  }

  /** Sets the most passes over the data, those before a checkpoint included. */
  public FitOptions withEpochs(int count) {
    return copy(
        options -> options.epochs = OptionalInt.of(atLeast(1, "the number of epochs", count)));
  }

  /** Sets the samples in a batch. A model with a fixed batch size needs no such setting. */
  public FitOptions withBatchSize(int samples) {
    return copy(
        options -> options.batchSize = OptionalInt.of(atLeast(1, "the batch size", samples)));
  }

  /** Sets the share of the samples to hold out, from 0 to less than 1. */
  public FitOptions withValidation(double share) {
    if (!(share >= 0 && share < 1)) {
      throw new InvalidDataException(
          "the validation share is " + share + ", expected at least 0 and less than 1");
    }
    return copy(options -> options.validationShare = share);
  }

  /**
   * Holds out the last samples, as for a series. By default, independent samples are {@linkplain
   * Dataset#split(int, long) split at random}.
   *
   * @since 0.3.0
   */
  public FitOptions withValidationAtEnd() {
    return copy(options -> options.holdsOutEnd = true);
  }

  /**
   * Lowers the optimizer's learning rate from epoch to epoch.
   *
   * @since 0.3.0
   */
  public FitOptions withSchedule(Schedule value) {
    return copy(options -> options.schedule = Objects.requireNonNull(value));
  }

  /**
   * Raises the learning rate evenly over this many epochs, after which the schedule starts.
   *
   * @since 0.3.0
   */
  public FitOptions withWarmUp(int count) {
    return copy(options -> options.warmUp = atLeast(0, "the warm-up", count));
  }

  /** Sets the seed of the split and of the order of the samples, 0 by default. */
  public FitOptions withSeed(int value) {
    return copy(options -> options.seed = value);
  }

  /** Stops after this many epochs without a better validation loss; 0 never stops early. */
  public FitOptions withPatience(int count) {
    return copy(options -> options.patience = OptionalInt.of(atLeast(0, "the patience", count)));
  }

  /** Says whether the result is the epoch with the least validation loss, or else the last. */
  public FitOptions withBestEpoch(boolean kept) {
    return copy(options -> options.keepsBest = Optional.of(kept));
  }

  /**
   * Says whether half of the held-out samples is kept for a test, if the others choose an epoch.
   * The error on samples that chose the epoch is too good.
   *
   * @since 0.3.0
   */
  public FitOptions withTest(boolean kept) {
    return copy(options -> options.tests = kept);
  }

  /** Writes a checkpoint after each epoch, from which {@link Fit#resume} goes on. */
  public FitOptions withCheckpoint(Path file) {
    return copy(options -> options.checkpoint = Optional.of(file));
  }

  /** Unless a batch size is set, shrinks the batches of a small data set until it has this many. */
  FitOptions withLeastBatches(int count) {
    return copy(options -> options.leastBatches = count);
  }

  /**
   * Returns the options for going on with a stored run, which keeps to its own ways where these
   * don't say.
   *
   * @param hasBest whether the run kept its best epoch
   * @param hasCourse whether it had today's defaults; see {@code FitNotes}
   */
  FitOptions resuming(boolean hasBest, boolean hasCourse) {
    return copy(
        options -> {
          options.keepsBest = Optional.of(keepsBest.orElse(hasBest));
          if (!hasCourse) {
            options.patience = OptionalInt.of(patience.orElse(0));
            options.holdsOutEnd = true;
          }
        });
  }

  private static int atLeast(int least, String what, int value) {
    if (value < least) {
      throw new InvalidDataException(what + " is " + value + ", expected at least " + least);
    }
    return value;
  }

  private FitOptions copy(Consumer<FitOptions> change) {
    FitOptions copy = new FitOptions();
    copy.epochs = epochs;
    copy.batchSize = batchSize;
    copy.validationShare = validationShare;
    copy.leastBatches = leastBatches;
    copy.seed = seed;
    copy.patience = patience;
    copy.keepsBest = keepsBest;
    copy.tests = tests;
    copy.holdsOutEnd = holdsOutEnd;
    copy.schedule = schedule;
    copy.warmUp = warmUp;
    copy.checkpoint = checkpoint;
    change.accept(copy);
    return copy;
  }
}

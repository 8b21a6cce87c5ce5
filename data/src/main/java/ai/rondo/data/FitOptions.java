package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * The settings of a {@link Fit}. They are immutable: each {@code with} method returns a copy.
 *
 * @since 0.2.0
 */
public final class FitOptions {
  int epochs = 10;
  OptionalInt batchSize = OptionalInt.empty();
  double validationShare = 0.1;
  int leastBatches = 1;
  int seed;
  int patience;
  boolean keepsBest;
  boolean tests;
  Optional<Path> checkpoint = Optional.empty();

  private FitOptions() {}

  /** Returns options for 10 epochs in batches of 32, which hold out a tenth and keep the last. */
  public static FitOptions defaults() {
    return new FitOptions();
  }

  /** Returns the most passes over the data. */
  public int epochs() {
    return epochs;
  }

  /** Sets the most passes over the data, those before a checkpoint included. */
  public FitOptions withEpochs(int count) {
    return copy(options -> options.epochs = atLeast(1, "the number of epochs", count));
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

  /** Sets the seed of the order of the samples, 0 by default. */
  public FitOptions withSeed(int value) {
    return copy(options -> options.seed = value);
  }

  /** Stops after this many epochs without a better validation loss; 0 never stops early. */
  public FitOptions withPatience(int count) {
    return copy(options -> options.patience = atLeast(0, "the patience", count));
  }

  /** Says whether the result is the epoch with the least validation loss, or else the last. */
  public FitOptions withBestEpoch(boolean kept) {
    return copy(options -> options.keepsBest = kept);
  }

  /**
   * Says whether the later half of the held-out samples is kept for a test, if the others choose an
   * epoch. The error on samples that chose the epoch is too good.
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
    copy.checkpoint = checkpoint;
    change.accept(copy);
    return copy;
  }
}

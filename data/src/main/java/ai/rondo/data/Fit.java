package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.NonFiniteLossException;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.FileIdentity;
import ai.rondo.internal.fit.Divergence;
import ai.rondo.internal.fit.FitNotes;
import ai.rondo.training.Trainer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.ToDoubleFunction;

/**
 * Takes a trainer over a data set, epoch by epoch. Some samples are held out for validation, and
 * the others come in an order that only the seed and the epoch decide.
 *
 * @since 0.2.0
 */
public final class Fit {
  /**
   * The mean losses of one epoch.
   *
   * @param number the epoch's number, from 1
   * @param training over its batches, each before its update
   * @param validation over the held-out samples, after the epoch; NaN if there are none
   */
  public record Epoch(int number, double training, double validation) {}

  /** Is told of progress, on the thread that runs the fit. */
  @FunctionalInterface
  public interface Listener {
    /** Follows each epoch. */
    void epochDone(Epoch epoch);

    /** Follows each batch of an epoch: {@code done} of its {@code total} are through. */
    default void batchDone(int epoch, int done, int total) {}
  }

  private record Kept(int epoch, Model model) {}

  private static final int USUAL_BATCH = 32;

  private final Trainer trainer;
  private final Dataset data;
  private final FitOptions options;
  private final int batchSize;
  private final Dataset.Split split;
  private final List<Epoch> history = new ArrayList<>();
  private final Divergence divergence;
  private Optional<Model> best = Optional.empty();

  /** What {@link #model} falls back on if training diverges: the latest weights that had not. */
  private Kept lastGood;

  private boolean failed;

  private Fit(Trainer trainer, Dataset data, FitOptions options) {
    this.trainer = trainer;
    this.data = data;
    this.options = options;
    int usual =
        options.leastBatches == 1
            ? USUAL_BATCH
            : Math.max(1, Math.min(USUAL_BATCH, data.size() / options.leastBatches));
    batchSize = options.batchSize.orElse(data.fixedBatchSize().orElse(usual));
    int unit = data.fixedBatchSize().orElse(1);
    if (data.fixedBatchSize().isPresent() && batchSize != unit) {
      throw new InvalidDataException(
          "--batch is "
              + batchSize
              + ", but the model takes batches of "
              + unit
              + "; --accumulate joins several");
    }
    split = data.split(unit * (int) Math.ceil(options.validationShare * data.size() / unit - 1e-9));
    if (split.training().size() < unit) {
      throw new InvalidDataException(
          "of "
              + data.size()
              + " samples, "
              + split.training().size()
              + " are left for training, expected at least one batch");
    }
    if (split.validation().isEmpty() && (options.patience > 0 || options.keepsBest)) {
      throw new InvalidDataException(
          "no sample is held out, so there is no best epoch to keep or to stop after;"
              + " give --validation a share above 0");
    }
    List<int[]> probe = batches(Divergence.probe(split.training(), batchSize));
    divergence = new Divergence(() -> mean(probe, batch -> batch.evaluate(trainer)));
    lastGood = new Kept(0, trainer.model());
  }

  /**
   * Splits the data. For a model with a fixed batch size, the held-out share is rounded up to whole
   * batches, and each epoch leaves out a remainder.
   */
  public static Fit of(Trainer trainer, Dataset data, FitOptions options) {
    return new Fit(trainer, data, options);
  }

  /** Returns the samples to learn from, and those that are held out. */
  public Dataset.Split split() {
    return split;
  }

  /** Returns the epochs so far, those before a checkpoint included. */
  public List<Epoch> history() {
    return List.copyOf(history);
  }

  /**
   * Goes on from the options' checkpoint, which must be for the same split of the data.
   *
   * @throws InvalidDataException if it is damaged, or from another model, data set or options
   */
  public void resume() {
    Path file =
        options.checkpoint.orElseThrow(
            () -> new InvalidDataException("the options name no checkpoint to resume from"));
    divergence.start();
    FitNotes saved = FitNotes.read(file, trainer.restoreCheckpoint(file), sizes());
    if (saved.history().size() > options.epochs) {
      throw new InvalidDataException(
          "--epochs is "
              + options.epochs
              + ", expected at least the checkpoint's "
              + saved.history().size());
    }
    if (options.keepsBest && saved.best().isEmpty()) {
      throw new InvalidDataException(
          file + " is from a run without --keep-best, so it lacks the weights of the best epoch");
    }
    history.clear();
    history.addAll(saved.history());
    best = options.keepsBest ? saved.best() : Optional.empty();
    failed = false;
    lastGood = new Kept(keptEpoch(), model());
    divergence.keep(divergence.measure());
  }

  /**
   * Runs the remaining epochs, or until the patience is spent, and returns the {@link #model}.
   *
   * @throws InvalidDataException if the checkpoint's file exists and this fit has not resumed from
   *     it
   * @throws NonFiniteLossException if training diverges: a loss is not finite, or the result's is
   *     over ten times that of the start, plus 1. {@link #model} and the checkpoint then have the
   *     last good weights.
   */
  public Model run(Listener listener) {
    if (history.isEmpty() && options.checkpoint.filter(FileIdentity::hasContent).isPresent()) {
      throw new InvalidDataException(
          options.checkpoint.get()
              + " exists already; go on from it with Fit.resume, delete it, or give"
              + " FitOptions.withCheckpoint another file");
    }
    divergence.start();
    failed = false;
    try {
      while (history.size() < options.epochs && !isOutOfPatience()) {
        Epoch epoch = runEpoch(history.size() + 1, listener);
        record(epoch);
        listener.epochDone(epoch);
      }
      divergence.check();
    } catch (NonFiniteLossException e) {
      failed = true;
      throw e;
    }
    return model();
  }

  /** A loss may shoot up and recover, so an epoch that has diverged is only left unsaved. */
  private void record(Epoch epoch) {
    history.add(epoch);
    double loss = divergence.measure();
    if (!options.keepsBest || bestEpoch() == epoch.number()) {
      best = options.keepsBest ? Optional.of(trainer.model()) : Optional.empty();
      divergence.keep(loss);
    }
    if (!divergence.isDiverged(loss)) {
      lastGood = new Kept(keptEpoch(), model());
      options.checkpoint.ifPresent(
          file -> trainer.saveCheckpoint(file, new FitNotes(history, best).write(sizes())));
    }
  }

  /** Returns the model with the best epoch's weights if the options keep them, else the latest. */
  public Model model() {
    return failed ? lastGood.model() : best.orElseGet(trainer::model);
  }

  /** Returns the number of the epoch that {@link #model} comes from, or 0 for the start. */
  public int keptEpoch() {
    return failed ? lastGood.epoch() : best.isPresent() ? bestEpoch() : history.size();
  }

  /**
   * Returns the loss of the run's result as a multiple of the first loss, both on the same few
   * training samples. Above 1, the result should not replace the model that it came from.
   *
   * @since 0.3.0
   */
  public double relativeLoss() {
    return divergence.ratio();
  }

  /** Returns the held-out samples in batches, as validation takes them. */
  public List<Batch> heldOutBatches() {
    return batches(split.validation()).stream().map(data::batch).toList();
  }

  private Epoch runEpoch(int number, Listener listener) {
    List<Integer> order = new ArrayList<>(split.training());
    Collections.shuffle(order, new Random(((long) options.seed << 24) + number - 1));
    List<int[]> batches = batches(order);
    int[] done = {0};
    double training =
        mean(
            batches,
            batch -> {
              double loss = batch.step(trainer);
              listener.batchDone(number, ++done[0], batches.size());
              return loss;
            });
    trainer.flush();
    return new Epoch(
        number, training, mean(batches(split.validation()), batch -> batch.evaluate(trainer)));
  }

  private boolean isOutOfPatience() {
    return options.patience > 0 && history.size() - bestEpoch() >= options.patience;
  }

  /** Returns the first epoch with the least validation loss, or 0 before any. */
  private int bestEpoch() {
    return history.stream()
        .min(Comparator.comparingDouble(Epoch::validation))
        .map(Epoch::number)
        .orElse(0);
  }

  private long[] sizes() {
    return new long[] {split.training().size(), split.validation().size(), batchSize};
  }

  private double mean(List<int[]> batches, ToDoubleFunction<Batch> loss) {
    double sum = 0;
    int count = 0;
    for (int[] batch : batches) {
      sum += batch.length * loss.applyAsDouble(data.batch(batch));
      count += batch.length;
    }
    return sum / count;
  }

  private List<int[]> batches(List<Integer> samples) {
    List<int[]> batches = new ArrayList<>();
    int end = samples.size() - samples.size() % data.fixedBatchSize().orElse(1);
    for (long at = 0; at < end; at += batchSize) {
      List<Integer> some = samples.subList((int) at, (int) Math.min(end, at + batchSize));
      batches.add(some.stream().mapToInt(Integer::intValue).toArray());
    }
    return batches;
  }
}

package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.NonFiniteLossException;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.FileIdentity;
import ai.rondo.internal.fit.Divergence;
import ai.rondo.internal.fit.FitNotes;
import ai.rondo.internal.fit.Partition;
import ai.rondo.internal.fit.Partition.Part;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Trainer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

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

    /**
     * Follows each epoch of a new forecasting model's last fit, to all samples.
     *
     * @since 0.3.0
     */
    default void refitDone(int done, int total) {}
  }

  private record Kept(int epoch, Model model) {}

  private final Trainer trainer;
  private final Dataset data;
  private final Passes passes;
  private final Model start;
  private FitOptions options;
  private Partition parts;
  private final List<Epoch> history = new ArrayList<>();
  private final Divergence divergence;
  private Optional<Model> best = Optional.empty();

  /** What {@link #model} falls back on if training diverges: the latest weights that had not. */
  private Kept lastGood;

  private boolean failed;

  /** Starts a trainer on the best epoch's model, if that is to learn the held-out samples too. */
  private final Optional<Function<Model, Trainer>> refit;

  private Optional<Model> refitted = Optional.empty();

  Fit(Trainer trainer, Dataset data, FitOptions options, Optional<Function<Model, Trainer>> refit) {
    this.refit = refit;
    this.trainer = trainer;
    this.data = data;
    passes = new Passes(data, options);
    start = trainer.model();
    parts = partition(data, options);
    // A data set may have nothing to spare, whatever share is asked of it.
    this.options = parts.heldOut().isEmpty() ? options.withValidation(0) : options;
    divergence = new Divergence(() -> probeLoss(trainer));
    lastGood = new Kept(0, start);
  }

  private static Partition partition(Dataset data, FitOptions options) {
    boolean chooses = options.patience() > 0 || options.keepsBest();
    Partition parts =
        Partition.of(
            data,
            options.validationShare,
            options.tests && chooses,
            count -> options.holdsOutEnd ? data.split(count) : data.split(count, options.seed));
    if (parts.heldOut().isEmpty()
        && (options.patience.orElse(0) > 0 || options.keepsBest.orElse(false))) {
      throw new InvalidDataException(
          "no sample is held out, so there is no best epoch to keep or to stop after;"
              + " give FitOptions.withValidation a share above 0");
    }
    return parts;
  }

  /**
   * Splits the data. For a model with a fixed batch size, the held-out share is rounded up to whole
   * batches, and each epoch leaves out a remainder.
   */
  public static Fit of(Trainer trainer, Dataset data, FitOptions options) {
    return new Fit(trainer, data, options, Optional.empty());
  }

  /** Returns the samples to learn from, and those that are held out for validation or a test. */
  public Dataset.Split split() {
    return new Dataset.Split(parts.training().samples(), parts.heldOut());
  }

  /**
   * Returns the trainer that the epochs run on.
   *
   * @since 0.3.0
   */
  public Trainer trainer() {
    return trainer;
  }

  /**
   * Returns the held-out samples that have chosen no epoch; see {@link FitOptions#withTest}.
   * Without a test it returns all that are held out.
   *
   * @since 0.3.0
   */
  public List<Integer> testSamples() {
    return parts.test().samples().isEmpty() ? parts.heldOut() : parts.test().samples();
  }

  /**
   * Returns the model to measure on the {@link #testSamples}. It is the {@link #model}, unless that
   * has learned from them at last, as one from {@link Forecaster#newFit} has. Then this trains a
   * model in the same way without them.
   *
   * @since 0.3.0
   */
  public Model testModel() {
    return refitted.isEmpty() ? model() : refitted(parts.beforeTest(), epoch -> {});
  }

  /**
   * Measures the {@link #testModel} on the {@link #testSamples}, by the trainer's first loss.
   *
   * @throws InvalidDataException if that loss is CTC or a custom one
   * @since 0.3.0
   */
  public Report report() {
    return Report.of(
        Trainer.of(testModel(), trainer.options()),
        passes.batches(testSamples()).stream().map(data::batch).toList());
  }

  /**
   * Returns the most epochs that the run will have.
   *
   * @since 0.3.0
   */
  public int epochs() {
    return options.epochs();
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
    Map<String, Tensor> notes = FitNotes.peek(file);
    if (notes.containsKey("split")) {
      FitOptions stored = options.resuming(notes.containsKey("best"), notes.containsKey("course"));
      parts = partition(data, stored);
      options = stored;
    }
    divergence.start();
    FitNotes saved = FitNotes.read(file, trainer.restoreCheckpoint(file), sizes());
    saved.checkResumable(file, course(), epochs(), options.keepsBest());
    history.clear();
    history.addAll(saved.history());
    best = options.keepsBest() ? saved.best() : Optional.empty();
    failed = false;
    refitted = Optional.empty();
    lastGood = new Kept(keptEpoch(), model());
    boolean latest = keptEpoch() == history.size();
    divergence.keep(probeLoss(latest ? trainer : Trainer.of(model(), trainer.options())));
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
    refitted = Optional.empty();
    try {
      while (history.size() < epochs() && !isOutOfPatience()) {
        Epoch epoch = runEpoch(history.size() + 1, listener);
        record(epoch);
        listener.epochDone(epoch);
      }
      divergence.check();
      if (refit.isPresent() && best.isPresent()) {
        refitted = Optional.of(refitted(parts.all(), listener));
      }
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
    if (!options.keepsBest() || bestEpoch() == epoch.number()) {
      best = options.keepsBest() ? Optional.of(trainer.model()) : Optional.empty();
      divergence.keep(loss);
    }
    if (!divergence.isDiverged(loss)) {
      lastGood = new Kept(keptEpoch(), model());
      options.checkpoint.ifPresent(
          file ->
              trainer.saveCheckpoint(
                  file, new FitNotes(history, best, Optional.of(course())).write(sizes())));
    }
  }

  /** Returns the model with the best epoch's weights if the options keep them, else the latest. */
  public Model model() {
    return failed ? lastGood.model() : refitted.or(() -> best).orElseGet(trainer::model);
  }

  /** Returns the number of the epoch that {@link #model} comes from, or 0 for the start. */
  public int keptEpoch() {
    return failed ? lastGood.epoch() : best.isPresent() ? bestEpoch() : history.size();
  }

  /**
   * Returns the loss of the run's result as a multiple of the first loss, both on the same few
   * training samples. If those show a rise, all training samples are measured. Above 1, the result
   * should not replace the model that it came from.
   *
   * @since 0.3.0
   */
  public double relativeLoss() {
    return divergence.ratio() > 1
        ? Divergence.ratio(trainingLoss(start), trainingLoss(model()))
        : divergence.ratio();
  }

  /**
   * Returns the {@link #testSamples} in batches, masked as the loss masks them, for a {@link
   * Metric}.
   */
  public List<Batch> heldOutBatches() {
    return passes.batches(testSamples()).stream()
        .map(samples -> data.batch(samples).masked(trainer))
        .toList();
  }

  private Epoch runEpoch(int number, Listener listener) {
    if (options.schedule != Schedule.CONSTANT || options.warmUp > 0) {
      trainer.setLearningRate(
          trainer.options().optimizer().learningRate()
              * options.schedule.share(history, options.warmUp, epochs()));
    }
    double training = passes.learn(trainer, parts.training(), number, listener);
    Part held = parts.validation();
    return new Epoch(number, training, passes.loss(trainer, held.data(), held.samples()));
  }

  /**
   * Trains the best epoch's model on, since the newest rows matter most to a forecast. It runs
   * halfway between the best epoch's count and the last one's, as the best is a noisy choice.
   */
  private Model refitted(Part part, Listener listener) {
    Trainer last = refit.orElseThrow().apply(best.orElseThrow());
    int epochs = (bestEpoch() + history.size()) / 2;
    return passes.learnAveraged(last, part, history.size(), epochs, listener);
  }

  private boolean isOutOfPatience() {
    return options.patience() > 0 && history.size() - bestEpoch() >= options.patience();
  }

  /** Returns the first epoch with the least validation loss, or 0 before any. */
  private int bestEpoch() {
    return history.stream()
        .min(Comparator.comparingDouble(Epoch::validation))
        .map(Epoch::number)
        .orElse(0);
  }

  private double probeLoss(Trainer measured) {
    return passes.loss(
        measured, data, Divergence.probe(parts.training().samples(), passes.batchSize));
  }

  private double trainingLoss(Model model) {
    return passes.loss(Trainer.of(model, trainer.options()), data, parts.training().samples());
  }

  private Tensor course() {
    return Tensor.of(
        new long[] {parts.heldOut().hashCode(), options.schedule.name().hashCode(), options.warmUp},
        3);
  }

  private long[] sizes() {
    return new long[] {parts.training().samples().size(), parts.heldOut().size(), passes.batchSize};
  }
}

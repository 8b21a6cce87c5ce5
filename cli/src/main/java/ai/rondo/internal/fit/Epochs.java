package ai.rondo.internal.fit;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.fit.Dataset.Batch;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Trainer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Takes a trainer over a data set, epoch by epoch. The last samples are held out for validation,
 * and the others come in an order that only the seed and the epoch decide.
 */
public final class Epochs {
  /**
   * The mean losses of one epoch.
   *
   * @param training over its batches, each before its update
   * @param validation over the held-out samples, after the epoch; NaN if there are none
   */
  public record Losses(double training, double validation) {}

  /**
   * How the samples are dealt out.
   *
   * @param batchSize the samples in a batch
   * @param wholeBatches whether the model takes no smaller batch, so that a remainder is left out
   * @param validationShare the share of the samples to hold out, rounded up to what the model takes
   * @param seed decides the order
   */
  public record Plan(int batchSize, boolean wholeBatches, double validationShare, int seed) {}

  private final Trainer trainer;
  private final Dataset data;
  private final Plan plan;
  private final int trainingSize;
  private final int validationSize;
  private final List<Losses> history = new ArrayList<>();

  /** Splits the data. Samples whose targets reach into the held-out ones are left out. */
  public Epochs(Trainer trainer, Dataset data, Plan plan) {
    this.trainer = trainer;
    this.data = data;
    this.plan = plan;
    int unit = plan.wholeBatches ? plan.batchSize : 1;
    validationSize = unit * (int) Math.ceil(plan.validationShare * data.size() / unit - 1e-9);
    trainingSize = data.size() - validationSize - (validationSize > 0 ? data.overlap() : 0);
    if (trainingSize < unit) {
      throw new InvalidDataException(
          "of "
              + data.size()
              + " samples, "
              + Math.max(trainingSize, 0)
              + " are left for training, expected at least one batch");
    }
  }

  public int trainingSize() {
    return trainingSize;
  }

  public int validationSize() {
    return validationSize;
  }

  public int batchesPerEpoch() {
    return batches(new int[trainingSize]).size();
  }

  public List<Losses> history() {
    return List.copyOf(history);
  }

  /** Runs one more epoch, and tells a listener of each batch. */
  public Losses next(Runnable afterBatch) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, trainingSize).boxed().toList());
    Collections.shuffle(order, new Random(((long) plan.seed << 24) + history.size()));
    double training =
        mean(
            order.stream().mapToInt(Integer::intValue).toArray(),
            batch -> {
              double loss = trainer.step(batch.inputs(), batch.target());
              afterBatch.run();
              return loss;
            });
    trainer.flush();
    int[] heldOut = IntStream.range(data.size() - validationSize, data.size()).toArray();
    Losses losses =
        new Losses(
            training, mean(heldOut, batch -> trainer.evaluate(batch.inputs(), batch.target())));
    history.add(losses);
    return losses;
  }

  /** Writes a checkpoint with the losses so far. */
  public void save(Path file) {
    double[] losses =
        history.stream()
            .flatMapToDouble(epoch -> DoubleStream.of(epoch.training, epoch.validation))
            .toArray();
    trainer.saveCheckpoint(
        file, Map.of("split", split(), "losses", Tensor.wrap(losses, history.size(), 2)));
  }

  /** Goes on from a checkpoint that {@link #save} wrote for the same split of the data. */
  public void restore(Path file) {
    Map<String, Tensor> notes = trainer.restoreCheckpoint(file);
    Tensor split = notes.get("split");
    Tensor losses = notes.get("losses");
    if (split == null || losses == null) {
      throw new InvalidDataException(
          file + " was not written by rondo train, so its epoch is unknown");
    }
    if (!split.equals(split())) {
      throw new InvalidDataException(
          file
              + ": the training samples, validation samples and batch size were "
              + Arrays.toString(split.toLongArray())
              + ", expected this run's "
              + Arrays.toString(split().toLongArray()));
    }
    double[] values = losses.toDoubleArray();
    for (int i = 0; i + 1 < values.length; i += 2) {
      history.add(new Losses(values[i], values[i + 1]));
    }
  }

  private Tensor split() {
    return Tensor.of(new long[] {trainingSize, validationSize, plan.batchSize}, 3);
  }

  private double mean(int[] samples, ToDoubleFunction<Batch> loss) {
    double sum = 0;
    int count = 0;
    for (int[] batch : batches(samples)) {
      sum += batch.length * loss.applyAsDouble(data.batch(batch));
      count += batch.length;
    }
    return sum / count;
  }

  private List<int[]> batches(int[] samples) {
    List<int[]> batches = new ArrayList<>();
    int end = samples.length - (plan.wholeBatches ? samples.length % plan.batchSize : 0);
    for (long at = 0; at < end; at += plan.batchSize) {
      batches.add(Arrays.copyOfRange(samples, (int) at, (int) Math.min(end, at + plan.batchSize)));
    }
    return batches;
  }
}

package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.fit.AveragedWeights;
import ai.rondo.internal.fit.Partition.Part;
import ai.rondo.training.Trainer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;

/** Takes a trainer once over some of a fit's samples, batch by batch. */
final class Passes {
  private static final int USUAL_BATCH = 32;

  final int batchSize;

  /** The size of a batch if the model takes only one, or else 1. A remainder of it is left out. */
  private final int unit;

  private final long seed;

  Passes(Dataset data, FitOptions options) {
    int usual =
        options.leastBatches == 1
            ? USUAL_BATCH
            : Math.max(1, Math.min(USUAL_BATCH, data.size() / options.leastBatches));
    batchSize = options.batchSize.orElse(data.fixedBatchSize().orElse(usual));
    unit = data.fixedBatchSize().orElse(1);
    seed = options.seed;
    if (data.fixedBatchSize().isPresent() && batchSize != unit) {
      throw new InvalidDataException(
          "FitOptions.withBatchSize is %d, but the model takes batches of %d; TrainingOptions.withAccumulation joins several"
              .formatted(batchSize, unit));
    }
  }

  /** Trains for one epoch, and returns the mean loss of its batches. */
  double learn(Trainer trainer, Part part, int epoch, Fit.Listener listener) {
    List<int[]> batches = shuffled(part, epoch);
    int[] done = {0};
    double mean =
        mean(
            part.data(),
            batches,
            batch -> {
              double loss = batch.step(trainer);
              listener.batchDone(epoch, ++done[0], batches.size());
              return loss;
            });
    trainer.flush();
    return mean;
  }

  /** Trains for further epochs, and returns the model with the mean of the weights over them. */
  Model learnAveraged(Trainer trainer, Part part, int after, int epochs, Fit.Listener listener) {
    AveragedWeights weights = new AveragedWeights(trainer);
    for (int epoch = 1; epoch <= epochs; epoch++) {
      for (int[] batch : shuffled(part, after + epoch)) {
        part.data().batch(batch).step(trainer);
        weights.stepDone();
      }
      listener.refitDone(epoch, epochs);
    }
    return weights.model();
  }

  /** Returns the mean loss of some samples, or NaN if there are none. */
  double loss(Trainer trainer, Dataset data, List<Integer> samples) {
    return mean(data, batches(samples), batch -> batch.evaluate(trainer));
  }

  /** Cuts samples into batches, in their order. */
  List<int[]> batches(List<Integer> samples) {
    List<int[]> batches = new ArrayList<>();
    int end = samples.size() - samples.size() % unit;
    for (long at = 0; at < end; at += batchSize) {
      List<Integer> some = samples.subList((int) at, (int) Math.min(end, at + batchSize));
      batches.add(some.stream().mapToInt(Integer::intValue).toArray());
    }
    return batches;
  }

  private List<int[]> shuffled(Part part, int epoch) {
    List<Integer> order = new ArrayList<>(part.samples());
    Collections.shuffle(order, new Random((seed << 24) + epoch - 1));
    return batches(order);
  }

  private static double mean(Dataset data, List<int[]> batches, ToDoubleFunction<Batch> loss) {
    double sum = 0;
    int count = 0;
    for (int[] batch : batches) {
      sum += batch.length * loss.applyAsDouble(data.batch(batch));
      count += batch.length;
    }
    return sum / count;
  }
}

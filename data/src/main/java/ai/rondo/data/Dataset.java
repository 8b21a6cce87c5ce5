package ai.rondo.data;

import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Numbered samples, which are cut into batches on demand. {@link Datasets} makes the usual kinds.
 *
 * @since 0.2.0
 */
public interface Dataset {
  /**
   * The numbers of the samples for each purpose.
   *
   * @param training those to learn from
   * @param validation those to judge by
   */
  record Split(List<Integer> training, List<Integer> validation) {}

  /** Returns the number of samples. */
  int size();

  /** Returns the batch of these samples. */
  Batch batch(int[] samples);

  /** Sets this many samples aside for validation: by default, the last ones. */
  default Split split(int heldOut) {
    int first = Math.max(size() - heldOut, 0);
    return new Split(
        IntStream.range(0, first).boxed().toList(),
        IntStream.range(first, size()).boxed().toList());
  }

  /** Returns the size of a batch, if the model takes only one. */
  default OptionalInt fixedBatchSize() {
    return OptionalInt.empty();
  }
}

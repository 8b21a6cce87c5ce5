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

  /** Sets this many samples aside from the end. */
  default Split split(int heldOut) {
    int first = Math.max(size() - heldOut, 0);
    return new Split(
        IntStream.range(0, first).boxed().toList(),
        IntStream.range(first, size()).boxed().toList());
  }

  /**
   * Sets this many samples aside, at random if they are independent of each other. With one seed, a
   * smaller share must be a part of a larger one. By default this is {@link #split(int)}.
   *
   * @since 0.3.0
   */
  default Split split(int heldOut, long seed) {
    return split(heldOut);
  }

  /** Returns the size of a batch, if the model takes only one. */
  default OptionalInt fixedBatchSize() {
    return OptionalInt.empty();
  }
}

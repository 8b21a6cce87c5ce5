package ai.rondo.internal.fit;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Target;
import java.util.Arrays;

/** The target of one trained value for all samples, with its weights, lengths and label counts. */
final class TargetArrays {
  private final Target all;
  private final String name;
  private final int axis;

  /**
   * Checks that the arrays agree on the samples.
   *
   * @param name what messages call the target
   */
  TargetArrays(BatchLayout layout, Target all, String name) {
    this.all = all;
    this.name = name;
    if (all.values().shape().length == 0) {
      throw new InvalidDataException(
          name + " is " + all.values() + ", expected an axis of samples");
    }
    axis = layout.axis(layout.output(), all.values().shape());
    all.weights().ifPresent(this::checkWeights);
    all.lengths().ifPresent(lengths -> checkList("lengths", lengths));
    all.labelCounts().ifPresent(counts -> checkList("label counts", counts));
  }

  int size() {
    return all.values().shape()[axis];
  }

  /** Returns how many of the samples before one share a part of its target. */
  int neighbours() {
    return Overlap.neighbours(all.values(), axis);
  }

  /** Returns the target of some samples. */
  Target of(int[] samples) {
    Target some = Target.of(Slices.take(all.values(), axis, samples));
    some = all.weights().map(weights -> cut(weights, samples)).map(some::withWeights).orElse(some);
    some =
        all.lengths()
            .map(list -> Slices.take(list, 0, samples))
            .map(some::withLengths)
            .orElse(some);
    return all.labelCounts()
        .map(list -> Slices.take(list, 0, samples))
        .map(some::withLabelCounts)
        .orElse(some);
  }

  private Tensor cut(Tensor weights, int[] samples) {
    Tensor aligned = aligned(weights);
    int[] shape = aligned.shape();
    return shape.length > axis && shape[axis] > 1 ? Slices.take(aligned, axis, samples) : aligned;
  }

  /** A list with a weight for each sample goes with the axis of samples, wherever that is. */
  private Tensor aligned(Tensor weights) {
    if (!Arrays.equals(weights.shape(), new int[] {size()})) {
      return weights;
    }
    int[] shape = new int[axis + 1];
    Arrays.fill(shape, 1);
    shape[axis] = size();
    return weights.reshape(shape);
  }

  private void checkWeights(Tensor weights) {
    int[] shape = aligned(weights).shape();
    int[] whole = all.values().shape();
    for (int i = 0; i < shape.length; i++) {
      if (shape[i] != 1 && (i >= whole.length || shape[i] != whole[i])) {
        throw new InvalidDataException(
            "the mask is "
                + Arrays.toString(weights.shape())
                + ", expected a weight for each sample, or the leading axes of "
                + this);
      }
    }
  }

  private void checkList(String meaning, Tensor list) {
    if (list.size() != size()) {
      throw new InvalidDataException(
          "there are "
              + list.size()
              + " "
              + meaning
              + ", but "
              + this
              + " has "
              + size()
              + " samples");
    }
  }

  /** Says how the target is read. */
  String describe() {
    return this + " has " + size() + " samples along axis " + axis;
  }

  @Override
  public String toString() {
    return name + " " + all.values();
  }
}

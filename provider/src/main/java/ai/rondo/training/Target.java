package ai.rondo.training;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Optional;

/**
 * What an output should have been for one batch, and how much each part of that counts. It is
 * immutable: each {@code with} method returns a copy.
 *
 * <p>A loss is the weighted mean of its terms. A term of weight 0 is padding: its target is never
 * read, and may be NaN.
 *
 * @since 0.2.0
 */
public final class Target {
  /** A scalar stands for lengths or label counts that were not given, as Objective expects. */
  private static final Tensor NONE = Tensor.of(new long[] {0});

  final Tensor values;
  final Tensor weights;
  final Tensor lengths;
  final Tensor labelCounts;

  Target(Tensor values, Tensor weights, Tensor lengths, Tensor labelCounts) {
    this.values = values;
    this.weights = weights;
    this.lengths = lengths;
    this.labelCounts = labelCounts;
  }

  /** Returns a target of which everything counts alike. {@link Loss} gives its shape. */
  public static Target of(Tensor values) {
    return new Target(values, Tensor.of(new double[] {1}), NONE, NONE);
  }

  /**
   * Weighs or masks the terms.
   *
   * @param weights numbers from 0 up, or bools. They have the target's <em>leading</em> axes, or 1
   *     in place of any. For a target [N,T,C] that is [N] per sample, [N,T] per step and [1,1,C]
   *     per class. For CTC it is [N].
   */
  public Target withWeights(Tensor weights) {
    return new Target(values, weights.cast(ElementType.DOUBLE), lengths, labelCounts);
  }

  /**
   * Counts only the first steps of each row of the output, in place of the model's own lengths.
   *
   * @param lengths an integer for each row
   */
  public Target withLengths(Tensor lengths) {
    return new Target(values, weights, integers("lengths", lengths), labelCounts);
  }

  /**
   * Says how many labels each row of a CTC target has. Without this, a row is padded at its end
   * with negative labels or the blank.
   *
   * @param counts an integer for each row
   */
  public Target withLabelCounts(Tensor counts) {
    return new Target(values, weights, lengths, integers("label counts", counts));
  }

  /** Returns what the output should have been. */
  public Tensor values() {
    return values;
  }

  /** Returns the weights, unless all terms count alike. */
  public Optional<Tensor> weights() {
    return unlessScalar(weights);
  }

  /** Returns the lengths, if they were given. */
  public Optional<Tensor> lengths() {
    return unlessScalar(lengths);
  }

  /** Returns the label counts, if they were given. */
  public Optional<Tensor> labelCounts() {
    return unlessScalar(labelCounts);
  }

  private static Optional<Tensor> unlessScalar(Tensor tensor) {
    return Optional.of(tensor).filter(given -> given.shape().length > 0);
  }

  private static Tensor integers(String meaning, Tensor given) {
    if (given.type().isFloatingPoint()) {
      throw new InvalidDataException(
          "the " + meaning + " are " + given.type() + ", expected an integer for each row");
    }
    return given.cast(ElementType.INT64).reshape(given.size());
  }
}

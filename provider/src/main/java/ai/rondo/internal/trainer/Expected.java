package ai.rondo.internal.trainer;

import ai.rondo.tensor.Tensor;

/**
 * A batch's target for one output, as the Objective operator takes it.
 *
 * @param values what the output should have been
 * @param weights the weights of the terms, in double
 * @param lengths the steps that count in each row, or a scalar for none
 * @param labelCounts the labels in each row of a CTC target, or a scalar for none
 */
public record Expected(Tensor values, Tensor weights, Tensor lengths, Tensor labelCounts) {
  private static final Tensor NONE = Tensor.of(new long[] {0});

  /** Returns a target of which everything counts alike. */
  public static Expected of(Tensor values) {
    return new Expected(values, Tensor.of(new double[] {1}), NONE, NONE);
  }
}

package ai.rondo.internal.ops.learning;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The inputs of {@link Objective}. One graph serves batches with and without lengths or label
 * counts, so a scalar in their place stands for none.
 *
 * @param prediction the model's output, or the terms of a formula
 * @param target what it should have been, or the output that the formula was given
 * @param weights the weight of each term, over the target's leading axes
 * @param lengths the steps that count in each row: the caller's, or else the model's own
 * @param labelCounts the labels in each row of a CTC target
 * @param scale the factor of the gradient
 */
record LossOperands(
    Buffer prediction,
    Buffer target,
    Buffer weights,
    @Nullable Buffer lengths,
    @Nullable Buffer labelCounts,
    Buffer scale) {

  static LossOperands of(Call call) {
    Buffer lengths = call.input(3);
    Buffer labelCounts = call.input(4);
    return new LossOperands(
        call.input(0),
        call.input(1),
        call.input(2),
        lengths.rank() > 0 ? lengths : call.optionalInput(6),
        labelCounts.rank() > 0 ? labelCounts : null,
        call.input(5));
  }

  /** Returns whether two shapes differ in axes of size 1 at most. */
  static boolean alike(int[] first, int[] second) {
    return Arrays.equals(withoutOnes(first), withoutOnes(second));
  }

  /** Checks the target's shape. Nothing is broadcast, which would hide a mistake. */
  void checkTarget(int[] expected, String advice) {
    boolean fits = alike(target.shape(), expected);
    target.check("the target", fits, "%s for the output %s%s", expected, prediction, advice);
  }

  private static int[] withoutOnes(int[] shape) {
    return Arrays.stream(shape).filter(size -> size != 1).toArray();
  }
}

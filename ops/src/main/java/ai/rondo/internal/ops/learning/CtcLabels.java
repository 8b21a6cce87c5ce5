package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import org.jspecify.annotations.Nullable;

/** The target of {@link CtcLoss}, [N, S], read one row at a time as that row's states. */
final class CtcLabels {
  private final Buffer target;
  private final @Nullable Buffer counts;
  private final int blank;
  private final int classes;
  private final int width;
  private int first;
  private int count;

  CtcLabels(LossOperands operands, long blank, int classes) {
    target = operands.target();
    boolean labels = target.rank() == 2 && !target.type().isFloatingPoint();
    target.check("the target", labels, "integer labels [N,S], one row for each sample");
    if (blank < -classes || blank >= classes) {
      throw new InvalidDataException(
          "the blank is " + blank + ", expected one of the output's " + classes + " classes");
    }
    this.blank = Math.floorMod(blank, classes);
    this.classes = classes;
    width = target.dim(1);
    counts = operands.labelCounts();
    if (counts != null) {
      checkRows("label counts", counts);
    }
  }

  int rows() {
    return target.dim(0);
  }

  int mostStates() {
    return 2 * width + 1;
  }

  /** Checks that a list has an element for each row. */
  void checkRows(String meaning, Buffer list) {
    if (list.size() != rows()) {
      throw new InvalidDataException(
          "the %s are %s, expected one for each row of the target %s"
              .formatted(meaning, list, target));
    }
  }

  /**
   * Turns to a row, and checks that its labels are classes and fit in the given number of steps,
   * with a blank between equal neighbours.
   */
  void select(int row, int steps) {
    first = row * width;
    count = counts == null ? unpadded() : StepAxes.length("label count", counts, row, width);
    int needed = count;
    for (int i = 0; i < count; i++) {
      long label = target.longs()[first + i];
      if (isPadding(label) || label >= classes) {
        throw new InvalidDataException(
            "label %s of row %s is %s, expected a class from 0 to %s other than the blank, %s"
                .formatted(i, row, label, classes - 1, blank));
      }
      needed += i > 0 && label == target.longs()[first + i - 1] ? 1 : 0;
    }
    if (needed > steps) {
      throw new InvalidDataException(
          String.format(
              "the %s labels of row %s need %s steps, but the output has %s; give a longer input,"
                  + " or the weight 0",
              count, row, needed, steps));
    }
  }

  int count() {
    return count;
  }

  int states() {
    return 2 * count + 1;
  }

  int classOf(int state) {
    return state % 2 == 0 ? blank : (int) target.longs()[first + state / 2];
  }

  /** Returns whether a path may come to a state from the one two before it. */
  boolean canSkipTo(int state) {
    return state >= 2 && classOf(state) != classOf(state - 2);
  }

  private int unpadded() {
    int end = width;
    while (end > 0 && isPadding(target.longs()[first + end - 1])) {
      end--;
    }
    return end;
  }

  private boolean isPadding(long label) {
    return label < 0 || label == blank;
  }
}

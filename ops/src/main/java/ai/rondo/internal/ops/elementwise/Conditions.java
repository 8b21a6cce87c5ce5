package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/** The operators that make bools from numbers. */
public final class Conditions {
  /** The outcomes of comparing two numbers, as bits. A comparison with NaN sets no bit. */
  public static final int LESS = 1;

  public static final int EQUAL = 2;
  public static final int GREATER = 4;

  private Conditions() {}

  /** Returns the comparison that is true for these outcomes. */
  public static Operator.Factory comparison(int outcomes) {
    return node ->
        call -> {
          Buffer y = call.output(0, ElementType.BOOL, Operand.commonShape(call));
          Operand a = Operand.expanded(call, 0, y.shape());
          Operand b = Operand.expanded(call, 1, y.shape());
          call.flops(y.size());
          return () -> compare(a.fetch(), b.fetch(), outcomes, y.longs(), y.size());
        };
  }

  public static Operator isInf(NodeDefinition node) {
    boolean negative = node.attributes().getFlag("detect_negative");
    boolean positive = node.attributes().getFlag("detect_positive");
    return call -> classify(call, negative, positive, false);
  }

  public static Operator isNaN(NodeDefinition node) {
    return call -> classify(call, false, false, true);
  }

  private static void compare(Object a, Object b, int outcomes, long[] y, int n) {
    if (a instanceof long[] left && b instanceof long[] right) {
      for (int i = 0; i < n; i++) {
        y[i] = (outcomes >> (Long.signum(Long.compare(left[i], right[i])) + 1)) & 1;
      }
      return;
    }
    if (a instanceof String[] left && b instanceof String[] right) {
      // Of the comparisons, only Equal takes strings.
      for (int i = 0; i < n; i++) {
        y[i] = left[i].equals(right[i]) ? 1 : 0;
      }
      return;
    }
    for (int i = 0; i < n; i++) {
      double left = Storage.get(a, i);
      double right = Storage.get(b, i);
      int outcome =
          (left < right ? LESS : 0) | (left == right ? EQUAL : 0) | (left > right ? GREATER : 0);
      y[i] = (outcome & outcomes) != 0 ? 1 : 0;
    }
  }

  private static Step classify(
      Call call, boolean negativeInfinity, boolean positiveInfinity, boolean nan) {
    Buffer x = call.input(0);
    Buffer y = call.output(0, ElementType.BOOL, x.shape());
    call.flops(y.size());
    return () -> {
      long[] found = y.longs();
      for (int i = 0; i < y.size(); i++) {
        double value = x.get(i);
        boolean wanted = value < 0 ? negativeInfinity : value > 0 ? positiveInfinity : nan;
        found[i] = wanted && !Double.isFinite(value) ? 1 : 0;
      }
    };
  }
}

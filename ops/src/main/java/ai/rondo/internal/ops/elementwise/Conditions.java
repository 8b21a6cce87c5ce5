package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.function.DoublePredicate;

/** The operators that make bools from numbers. */
public final class Conditions {
  /** The outcomes of comparing two numbers, as bits. A comparison with NaN sets no bit. */
  public static final int LESS = 1;

  public static final int EQUAL = 2;
  public static final int GREATER = 4;

  private Conditions() {}

  /** Returns the comparison that is true for these outcomes, at most one of which is unequal. */
  public static Operator.Factory comparison(int outcomes) {
    return node -> call -> compare(call, outcomes);
  }

  public static Operator isInf(NodeDefinition node) {
    // No number equals NaN, so it stands for an infinity that isn't looked for.
    double low =
        node.attributes().getFlag("detect_negative") ? Double.NEGATIVE_INFINITY : Double.NaN;
    double high =
        node.attributes().getFlag("detect_positive") ? Double.POSITIVE_INFINITY : Double.NaN;
    return call -> classify(call, x -> x == low || x == high);
  }

  public static Operator isNaN(NodeDefinition node) {
    return call -> classify(call, Double::isNaN);
  }

  private static Step compare(Call call, int outcomes) {
    Buffer y = call.output(0, ElementType.BOOL, Operand.commonShape(call));
    call.flops(y.size());
    // Greater is Less with its operands swapped.
    int first = (outcomes & GREATER) == 0 ? 0 : 1;
    int wanted = first == 0 ? outcomes : outcomes ^ GREATER ^ LESS;
    // An index is masked with 0 for an operand of one element, which needs no expansion then.
    int aMask = call.input(first).size() == 1 ? 0 : -1;
    int bMask = call.input(1 - first).size() == 1 ? 0 : -1;
    Operand left = Operand.expanded(call, first, aMask == 0 ? new int[0] : y.shape());
    Operand right = Operand.expanded(call, 1 - first, bMask == 0 ? new int[0] : y.shape());
    Pace pace = new Pace(call);
    int n = y.size();
    return switch (Storage.of(call.input(0).type())) {
      case FLOATS ->
          () ->
              compare(
                  (float[]) left.fetch(),
                  aMask,
                  (float[]) right.fetch(),
                  bMask,
                  wanted,
                  y.longs(),
                  n);
      case DOUBLES ->
          () -> {
            double[] a = (double[]) left.fetch();
            double[] b = (double[]) right.fetch();
            long[] found = y.longs();
            for (int i = 0; i < n; i++) {
              found[i] = holds(wanted, a[i & aMask] < b[i & bMask], a[i & aMask] == b[i & bMask]);
            }
          };
      // Of the comparisons, only Equal takes strings.
      case STRINGS ->
          () -> {
            String[] a = (String[]) left.fetch();
            String[] b = (String[]) right.fetch();
            for (int i = 0; i < n; i++) {
              y.longs()[i] = a[i & aMask].equals(b[i & bMask]) ? 1 : 0;
              pace.advance(1L + a[i & aMask].length());
            }
          };
      case LONGS, BYTES ->
          () -> {
            long[] a = (long[]) left.fetch();
            long[] b = (long[]) right.fetch();
            long[] found = y.longs();
            for (int i = 0; i < n; i++) {
              found[i] = holds(wanted, a[i & aMask] < b[i & bMask], a[i & aMask] == b[i & bMask]);
            }
          };
    };
  }

  private static long holds(int wanted, boolean less, boolean equal) {
    return (((less ? LESS : 0) | (equal ? EQUAL : 0)) & wanted) == 0 ? 0 : 1;
  }

  private static void compare(
      float[] a, int aMask, float[] b, int bMask, int wanted, long[] y, int n) {
    if (wanted == LESS) {
      for (int i = 0; i < n; i++) {
        y[i] = a[i & aMask] < b[i & bMask] ? 1 : 0;
      }
    } else if (wanted == EQUAL) {
      for (int i = 0; i < n; i++) {
        y[i] = a[i & aMask] == b[i & bMask] ? 1 : 0;
      }
    } else {
      for (int i = 0; i < n; i++) {
        y[i] = a[i & aMask] <= b[i & bMask] ? 1 : 0;
      }
    }
  }

  /** Applies a test that no finite number passes. */
  private static Step classify(Call call, DoublePredicate test) {
    Buffer x = call.input(0);
    Buffer y = call.output(0, ElementType.BOOL, x.shape());
    call.flops(y.size());
    int n = y.size();
    return () -> {
      long[] found = y.longs();
      if (x.array() instanceof float[] floats) {
        for (int i = 0; i < n; i++) {
          found[i] = !Float.isFinite(floats[i]) && test.test(floats[i]) ? 1 : 0;
        }
      } else {
        double[] doubles = x.doubles();
        for (int i = 0; i < n; i++) {
          found[i] = test.test(doubles[i]) ? 1 : 0;
        }
      }
    };
  }
}

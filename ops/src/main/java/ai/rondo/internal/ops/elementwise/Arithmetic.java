package ai.rondo.internal.ops.elementwise;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import org.jspecify.annotations.Nullable;

/** The operations that make one element from two of the same type. */
public enum Arithmetic {
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  /** The remainder with the divisor's sign. */
  MODULO,
  /** The remainder with the dividend's sign. */
  REMAINDER,
  MAX,
  MIN,
  /** PRelu: the second operand is the slope. */
  RECTIFY,
  XOR;

  /** Returns the operation on floats and doubles, or null for a remainder, which has no kernel. */
  @Nullable Op onReals() {
    return switch (this) {
      case ADD -> Op.ADD;
      case SUBTRACT -> Op.SUBTRACT;
      case MULTIPLY -> Op.MULTIPLY;
      case DIVIDE -> Op.DIVIDE;
      case MAX -> Op.MAXIMUM;
      case MIN -> Op.MINIMUM;
      case RECTIFY -> Op.RECTIFY;
      case MODULO, REMAINDER, XOR -> null;
    };
  }

  /** Computes the first n elements of y = a ∘ b on integers, which wrap around. */
  void onIntegers(long[] a, long[] b, long[] y, int n) {
    switch (this) {
      case XOR -> {
        for (int i = 0; i < n; i++) {
          y[i] = a[i] ^ b[i];
        }
      }
      case MAX, MIN -> {
        // These are also Or and And, where a branch would be mispredicted on every other element.
        long flip = this == MAX ? -1 : 0;
        for (int i = 0; i < n; i++) {
          long differing = a[i] ^ b[i];
          long difference = a[i] - b[i];
          // This is all ones if a < b: the sign of a − b, put right where that overflowed.
          long less = (difference ^ (differing & (difference ^ a[i]))) >> 63;
          y[i] = b[i] ^ (differing & (less ^ flip));
        }
      }
      default -> {
        for (int i = 0; i < n; i++) {
          y[i] = of(a[i], b[i]);
        }
      }
    }
  }

  /** Replaces one element of y by y ∘ x. */
  public void combine(Buffer x, int from, Buffer y, int to) {
    if (y.array() instanceof long[] longs) {
      longs[to] = of(longs[to], x.longs()[from]);
    } else {
      y.set(to, of(y.get(to), x.get(from)));
    }
  }

  private double of(double a, double b) {
    return switch (this) {
      case ADD -> a + b;
      case MULTIPLY -> a * b;
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      default -> throw new IllegalStateException(this + " is no reduction");
    };
  }

  long of(long a, long b) {
    return switch (this) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / divisor(a, b);
      case MODULO -> Math.floorMod(a, divisor(a, b));
      case REMAINDER -> a % divisor(a, b);
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      case RECTIFY -> a < 0 ? a * b : a;
      case XOR -> a ^ b;
    };
  }

  private static long divisor(long a, long b) {
    if (b == 0) {
      throw new InvalidDataException(
          "integer division by zero: " + a + " is divided by 0, expected another divisor");
    }
    return b;
  }
}

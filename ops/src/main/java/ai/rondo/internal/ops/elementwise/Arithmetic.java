package ai.rondo.internal.ops.elementwise;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Storage;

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

  /** Computes y = a ∘ b on runs of floats or doubles. The result may overwrite either operand. */
  void onRuns(
      ArrayKernels<Object> kernels,
      Object a,
      int aAt,
      Object b,
      int bAt,
      Object y,
      int yAt,
      int n) {
    switch (this) {
      case ADD -> kernels.add(a, aAt, b, bAt, y, yAt, n);
      case SUBTRACT -> kernels.subtract(a, aAt, b, bAt, y, yAt, n);
      case MULTIPLY -> kernels.multiply(a, aAt, b, bAt, y, yAt, n);
      case DIVIDE -> kernels.divide(a, aAt, b, bAt, y, yAt, n);
      case RECTIFY -> kernels.rectify(a, aAt, b, bAt, y, yAt, n);
      case MAX -> kernels.maximum(a, aAt, b, bAt, y, yAt, n);
      case MIN -> kernels.minimum(a, aAt, b, bAt, y, yAt, n);
      default -> remainders(a, aAt, b, bAt, y, yAt, n);
    }
  }

  private static void remainders(Object a, int aAt, Object b, int bAt, Object y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      Storage.set(y, yAt + i, Storage.get(a, aAt + i) % Storage.get(b, bAt + i));
    }
  }

  /** Computes y = a ∘ b for one b. Adding −0 changes no number, not even the sign of a zero. */
  void onRightScalar(
      ArrayKernels<Object> kernels, Object a, int aAt, double b, Object y, int yAt, int n) {
    switch (this) {
      case ADD -> kernels.affine(1, b, a, aAt, y, yAt, n);
      case SUBTRACT -> kernels.affine(1, -b, a, aAt, y, yAt, n);
      case MULTIPLY -> kernels.affine(b, -0.0, a, aAt, y, yAt, n);
      case RECTIFY -> kernels.leak(b, a, aAt, y, yAt, n);
      case DIVIDE -> kernels.divideBy(b, a, aAt, y, yAt, n);
      case MAX -> kernels.clamp(b, Double.POSITIVE_INFINITY, a, aAt, y, yAt, n);
      case MIN -> kernels.clamp(Double.NEGATIVE_INFINITY, b, a, aAt, y, yAt, n);
      default -> {
        kernels.fill(b, y, yAt, n);
        onRuns(kernels, a, aAt, y, yAt, y, yAt, n);
      }
    }
  }

  /** Computes y = a ∘ b for one a. */
  void onLeftScalar(
      ArrayKernels<Object> kernels, double a, Object b, int bAt, Object y, int yAt, int n) {
    switch (this) {
      case ADD, MULTIPLY, MAX, MIN -> onRightScalar(kernels, b, bAt, a, y, yAt, n);
      case SUBTRACT -> kernels.affine(-1, a, b, bAt, y, yAt, n);
      default -> {
        kernels.fill(a, y, yAt, n);
        onRuns(kernels, y, yAt, b, bAt, y, yAt, n);
      }
    }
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

package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Storage;

/** Pow, whose exponent may have another type than its base. */
public record Pow(Backend backend) implements Operator {
  @Override
  public Step prepare(Call call) {
    Buffer y = call.output(0, call.input(0).type(), Operand.commonShape(call));
    int n = y.size();
    call.flops(n);
    Operand base = Operand.expanded(call, 0, y.shape());
    Buffer exponent = call.input(1);
    if (y.type().isFloatingPoint() && exponent.size() == 1) {
      ArrayKernels<Object> kernels = backend.arrays(y.type());
      return () -> raise(kernels, base.fetch(), exponent.get(0), y.array(), n);
    }
    Operand exponents = Operand.expanded(call, 1, y.shape());
    return () -> raiseEach(base.fetch(), exponents.fetch(), y.array(), n);
  }

  private static void raise(
      ArrayKernels<Object> kernels, Object x, double exponent, Object y, int n) {
    if (exponent == 0.5) {
      kernels.sqrt(x, 0, y, 0, n);
    } else if (exponent == -1) {
      Arithmetic.DIVIDE.onLeftScalar(kernels, 1, x, 0, y, 0, n);
    } else if (exponent == 2 || exponent == 3 || exponent == 4) {
      kernels.multiply(x, 0, x, 0, y, 0, n);
      for (int power = 2; power < exponent; power++) {
        kernels.multiply(y, 0, x, 0, y, 0, n);
      }
    } else if (x instanceof float[] bases && y instanceof float[] powers) {
      for (int i = 0; i < n; i++) {
        powers[i] = ofFloat(bases[i], exponent);
      }
    } else {
      for (int i = 0; i < n; i++) {
        Storage.set(y, i, real(Storage.get(x, i), exponent));
      }
    }
  }

  private static void raiseEach(Object bases, Object exponents, Object y, int n) {
    if (bases instanceof long[] a && exponents instanceof long[] b) {
      for (int i = 0; i < n; i++) {
        ((long[]) y)[i] = integer(a[i], b[i]);
      }
    } else if (bases instanceof float[] a && y instanceof float[] powers) {
      for (int i = 0; i < n; i++) {
        powers[i] = ofFloat(a[i], Storage.get(exponents, i));
      }
    } else {
      for (int i = 0; i < n; i++) {
        Storage.set(y, i, real(Storage.get(bases, i), Storage.get(exponents, i)));
      }
    }
  }

  private static float ofFloat(float base, double exponent) {
    float power = FloatFunctions.positivePower(base, exponent);
    return Float.isNaN(power) ? (float) real(base, exponent) : power;
  }

  /** Follows C, where Java's {@code pow} makes NaN of some powers of ±1. */
  private static double real(double base, double exponent) {
    return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
  }

  private static long integer(long base, long exponent) {
    long square = exponent < 0 ? Arithmetic.DIVIDE.of(1, base) : base;
    long result = 1;
    for (long bits = Math.abs(exponent); bits != 0; bits >>>= 1, square *= square) {
      result *= (bits & 1) == 0 ? 1 : square;
    }
    return result;
  }
}

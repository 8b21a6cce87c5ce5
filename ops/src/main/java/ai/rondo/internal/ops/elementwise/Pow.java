package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Storage;
import org.jspecify.annotations.Nullable;

/** Pow, whose exponent may have another type than its base. */
public record Pow(Backend backend) implements Operator {
  @Override
  public Step prepare(Call call) {
    Buffer x = call.describe(0);
    boolean scalar = call.describe(1).size() == 1 && x.type().isFloatingPoint();
    Formula formula =
        scalar && call.isFixed(1) && call.describe(1).rank() <= x.rank()
            ? formula(call.valueOf(1).toDoubleArray()[0])
            : null;
    if (formula != null) {
      return Sweep.of(call, backend.arrays(), formula);
    }
    Buffer y = call.output(0, x.type(), Operand.commonShape(call));
    int n = y.size();
    call.flops(n);
    Operand base = Operand.expanded(call, 0, y.shape());
    if (scalar) {
      Buffer exponent = call.input(1);
      return () -> raise(base.fetch(), exponent.get(0), y.array(), n);
    }
    Operand exponents = Operand.expanded(call, 1, y.shape());
    return () -> raiseEach(base.fetch(), exponents.fetch(), y.array(), n);
  }

  private static @Nullable Formula formula(double exponent) {
    if (exponent == 2 || exponent == 3 || exponent == 4) {
      Formula formula = Formula.NONE;
      for (int power = 1; power < exponent; power++) {
        formula = formula.with(Op.MULTIPLY, Formula.X);
      }
      return formula;
    }
    return exponent == 0.5
        ? Formula.of(Op.SQRT)
        : exponent == -1 ? Formula.of(Op.RECIPROCAL) : null;
  }

  private static void raise(Object x, double exponent, Object y, int n) {
    if (x instanceof float[] bases && y instanceof float[] powers) {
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

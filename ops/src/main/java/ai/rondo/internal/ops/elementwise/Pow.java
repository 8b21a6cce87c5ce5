package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.scalar.FloatFunctions;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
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
    if (hasPlainBase(call)) {
      call.useBackEnd();
      Formula raise = Formula.of(Op.RAISE, call.valueOf(0).toDoubleArray()[0], 0);
      Buffer[] exponents = {call.input(1)};
      Buffer y = call.output(0, x.type(), exponents[0].shape());
      call.flops(y.size());
      return Sweep.plan(call, backend.arrays(), raise, y, exponents, input -> call.isFixed(1));
    }
    Buffer y = call.output(0, x.type(), Operand.commonShape(call));
    int n = y.size();
    call.flops(n);
    Operand base = Operand.expanded(call, 0, y.shape());
    Operand exponents = Operand.expanded(call, 1, y.shape());
    Pace pace = new Pace(call);
    Pace.Block powers =
        (first, end) ->
            raise(base.buffer().array(), exponents.buffer().array(), y.array(), first, end);
    return Step.inOrder(base.step(), exponents.step(), () -> pace.inBlocks(n, powers));
  }

  /** Returns whether the base is one fixed number that {@link Op#RAISE} takes, as for decibels. */
  private static boolean hasPlainBase(Call call) {
    Buffer x = call.describe(0);
    Buffer exponents = call.describe(1);
    if (x.size() != 1
        || !call.isFixed(0)
        || x.rank() > exponents.rank()
        || x.type() != ElementType.FLOAT
        || exponents.type() != ElementType.FLOAT) {
      return false;
    }
    float base = call.valueOf(0).toFloatArray()[0];
    return base > 0 && base != 1 && Float.isFinite(base);
  }

  private static @Nullable Formula formula(double exponent) {
    if (exponent == 2 || exponent == 3 || exponent == 4) {
      Formula formula = Formula.NONE;
      for (int power = 1; power < exponent; power++) {
        formula = formula.with(Op.MULTIPLY, Formula.X);
      }
      return formula;
    }
    if (exponent == 0.5 || exponent == -1) {
      return Formula.of(exponent == -1 ? Op.RECIPROCAL : Op.SQRT);
    }
    boolean ordinary = exponent != 0 && Double.isFinite(exponent) && (float) exponent == exponent;
    return ordinary ? Formula.of(Op.POWER, exponent, 0) : null;
  }

  private static void raise(Object bases, Object exponents, Object y, int first, int end) {
    if (bases instanceof long[] a && exponents instanceof long[] b) {
      for (int i = first; i < end; i++) {
        ((long[]) y)[i] = integer(a[i], b[i]);
      }
    } else if (bases instanceof float[] a && y instanceof float[] powers) {
      for (int i = first; i < end; i++) {
        powers[i] = FloatFunctions.power(a[i], Storage.get(exponents, i));
      }
    } else {
      for (int i = first; i < end; i++) {
        Storage.set(y, i, FloatFunctions.power(Storage.get(bases, i), Storage.get(exponents, i)));
      }
    }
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

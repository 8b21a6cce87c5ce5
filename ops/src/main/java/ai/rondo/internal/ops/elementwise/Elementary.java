package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.FusedAttributes;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.tensor.Storage;
import org.jspecify.annotations.Nullable;

/** The functions of one element that have no attributes. */
public enum Elementary implements Mapping, Operator.Factory {
  ABS,
  ACOS,
  ACOSH,
  ASIN,
  ASINH,
  ATAN,
  ATANH,
  CEIL,
  COS,
  COSH,
  EXP,
  FLOOR,
  HARD_SWISH,
  LOG,
  NEG,
  RECIPROCAL,
  RELU,
  ROUND,
  SIGMOID,
  SIGN,
  SIN,
  SINH,
  SOFTSIGN,
  SQRT,
  TAN,
  TANH;

  /** Beyond this, adding 1 to a square changes nothing, and the square may overflow. */
  private static final double HUGE = 0x1p28;

  @Override
  public Operator create(NodeDefinition node) {
    if (node.attributes().has(FusedAttributes.LEVELS)) {
      float[] levels = node.attributes().getFloatArray(FusedAttributes.LEVELS);
      return Sweep.operator(
          node,
          Formula.of(Op.DIVIDE_BY, levels[0], 0)
              .then(Op.LEVEL, levels[1], levels[2])
              .then(Op.AFFINE, levels[3], 0));
    }
    Formula formula = formula();
    Operator onReals = formula == null ? this : Sweep.operator(node, formula);
    return switch (this) {
      case ABS -> Mapping.orIntegers(onReals, Math::abs);
      case NEG -> Mapping.orIntegers(onReals, x -> -x);
      case RELU -> Mapping.orIntegers(onReals, x -> Math.max(x, 0));
      case SIGN -> Mapping.orIntegers(onReals, Long::signum);
      default -> onReals;
    };
  }

  private @Nullable Formula formula() {
    return switch (this) {
      case ABS -> Formula.of(Op.ABS);
      case EXP -> Formula.of(Op.EXP);
      case LOG -> Formula.of(Op.LOG);
      case NEG -> Formula.of(Op.AFFINE, -1, -0.0);
      case RECIPROCAL -> Formula.of(Op.RECIPROCAL);
      case SQRT -> Formula.of(Op.SQRT);
      case HARD_SWISH -> Formula.of(Op.HARD_SWISH);
      case RELU -> Formula.of(Op.CLAMP, 0, Double.POSITIVE_INFINITY);
      case SIGMOID -> Formula.of(Op.SIGMOID);
      case TANH -> Formula.of(Op.TANH);
      case SIN -> Formula.of(Op.SIN);
      case COS -> Formula.of(Op.COS);
      case ATAN -> Formula.of(Op.ATAN);
      case TAN -> {
        Formula cosine = Formula.of(Op.COS);
        yield cosine.line(Op.SIN, 0, 0, Formula.X, Formula.X).with(Op.DIVIDE, cosine.result());
      }
      case ASIN -> {
        Formula cosine = oneMinusAndPlus(Op.MULTIPLY).then(Op.SQRT);
        yield cosine.line(Op.DIVIDE, 0, 0, Formula.X, cosine.result()).then(Op.ATAN);
      }
      case ACOS -> oneMinusAndPlus(Op.DIVIDE).then(Op.SQRT).then(Op.ATAN).then(Op.AFFINE, 2, 0);
      case SOFTSIGN -> {
        Formula below = Formula.of(Op.ABS).then(Op.AFFINE, 1, 1);
        yield below.line(Op.DIVIDE, 0, 0, Formula.X, below.result());
      }
      default -> null;
    };
  }

  /** Combines 1 − x with 1 + x, both of which are exact where they are small. */
  private static Formula oneMinusAndPlus(Op op) {
    Formula plus = Formula.of(Op.AFFINE, 1, 1);
    return plus.line(Op.AFFINE, -1, 1, Formula.X, Formula.X).with(op, plus.result());
  }

  @Override
  public void apply(Object x, Object y, int first, int end) {
    if (!(x instanceof float[] in && onFloats(in, (float[]) y, first, end))) {
      for (int i = first; i < end; i++) {
        Storage.set(y, i, withoutKernel(Storage.get(x, i)));
      }
    }
  }

  /** Applies the function and returns true, if it has a loop for floats. */
  private boolean onFloats(float[] x, float[] y, int first, int end) {
    switch (this) {
      case CEIL -> {
        for (int i = first; i < end; i++) {
          y[i] = (float) Math.ceil(x[i]);
        }
      }
      case FLOOR -> {
        for (int i = first; i < end; i++) {
          y[i] = (float) Math.floor(x[i]);
        }
      }
      case ROUND -> {
        for (int i = first; i < end; i++) {
          y[i] = (float) Math.rint(x[i]);
        }
      }
      case SIGN -> {
        for (int i = first; i < end; i++) {
          y[i] = Math.signum(x[i]);
        }
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private double withoutKernel(double x) {
    return switch (this) {
      case ACOSH ->
          x < 1
              ? Double.NaN
              : x > HUGE
                  ? Math.log(x) + Math.log(2)
                  : Math.log1p(x - 1 + Math.sqrt((x - 1) * (x + 1)));

      case ASINH -> Math.copySign(asinh(Math.abs(x)), x);

      case ATANH -> (Math.log1p(x) - Math.log1p(-x)) / 2;
      case COSH -> Math.cosh(x);
      case SINH -> Math.sinh(x);

      case CEIL -> Math.ceil(x);

      case FLOOR -> Math.floor(x);
      case ROUND -> Math.rint(x);
      case SIGN -> Math.signum(x);

      default -> throw new IllegalStateException(this + " has a loop of its own");
    };
  }

  private static double asinh(double x) {
    return x > HUGE
        ? Math.log(x) + Math.log(2)
        : Math.log1p(x + x * x / (1 + Math.sqrt(1 + x * x)));
  }
}

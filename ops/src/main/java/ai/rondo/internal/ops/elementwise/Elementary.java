package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.tensor.Storage;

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
    return switch (this) {
      case ABS -> operator(node, Math::abs);
      case NEG -> operator(node, x -> -x);
      case RELU -> operator(node, x -> Math.max(x, 0));
      case SIGN -> operator(node, Long::signum);
      default -> operator(node);
    };
  }

  @Override
  public void apply(ArrayKernels<Object> kernels, Object x, Object y, int n) {
    switch (this) {
      case ABS -> kernels.abs(x, 0, y, 0, n);
      case EXP -> kernels.exp(x, 0, y, 0, n);
      case LOG -> kernels.log(x, 0, y, 0, n);
      case NEG -> Arithmetic.MULTIPLY.onLeftScalar(kernels, -1, x, 0, y, 0, n);
      case RECIPROCAL -> Arithmetic.DIVIDE.onLeftScalar(kernels, 1, x, 0, y, 0, n);
      case SQRT -> kernels.sqrt(x, 0, y, 0, n);
      case HARD_SWISH -> kernels.hardSwish(x, 0, y, 0, n);
      case RELU -> kernels.clamp(0, Double.POSITIVE_INFINITY, x, 0, y, 0, n);
      case SIGMOID -> kernels.sigmoid(x, 0, y, 0, n);
      case TANH -> kernels.tanh(x, 0, y, 0, n);
      case SOFTSIGN -> {
        kernels.abs(x, 0, y, 0, n);
        kernels.affine(1, 1, y, 0, y, 0, n);
        kernels.divide(x, 0, y, 0, y, 0, n);
      }
      default -> {
        if (!(x instanceof float[] in && onFloats(in, (float[]) y, n))) {
          for (int i = 0; i < n; i++) {
            Storage.set(y, i, withoutKernel(Storage.get(x, i)));
          }
        }
      }
    }
  }

  /** Applies the function and returns true, if it has a loop for floats. */
  private boolean onFloats(float[] x, float[] y, int n) {
    switch (this) {
      case ATAN -> {
        for (int i = 0; i < n; i++) {
          y[i] = FloatFunctions.atan(x[i]);
        }
      }
      case COS -> {
        for (int i = 0; i < n; i++) {
          y[i] = FloatFunctions.cos(x[i]);
        }
      }
      case SIN -> {
        for (int i = 0; i < n; i++) {
          y[i] = FloatFunctions.sin(x[i]);
        }
      }
      case CEIL -> {
        for (int i = 0; i < n; i++) {
          y[i] = (float) Math.ceil(x[i]);
        }
      }
      case FLOOR -> {
        for (int i = 0; i < n; i++) {
          y[i] = (float) Math.floor(x[i]);
        }
      }
      case ROUND -> {
        for (int i = 0; i < n; i++) {
          y[i] = (float) Math.rint(x[i]);
        }
      }
      case SIGN -> {
        for (int i = 0; i < n; i++) {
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
      case ACOS -> Math.acos(x);
      case ACOSH ->
          x < 1
              ? Double.NaN
              : x > HUGE
                  ? Math.log(x) + Math.log(2)
                  : Math.log1p(x - 1 + Math.sqrt((x - 1) * (x + 1)));
      case ASIN -> Math.asin(x);
      case ASINH -> Math.copySign(asinh(Math.abs(x)), x);
      case ATAN -> Math.atan(x);
      case ATANH -> (Math.log1p(x) - Math.log1p(-x)) / 2;
      case COSH -> Math.cosh(x);
      case SINH -> Math.sinh(x);
      case TAN -> Math.tan(x);
      case CEIL -> Math.ceil(x);
      case COS -> Math.cos(x);
      case FLOOR -> Math.floor(x);
      case ROUND -> Math.rint(x);
      case SIGN -> Math.signum(x);
      case SIN -> Math.sin(x);
      default -> throw new IllegalStateException(this + " has a loop of its own");
    };
  }

  private static double asinh(double x) {
    return x > HUGE
        ? Math.log(x) + Math.log(2)
        : Math.log1p(x + x * x / (1 + Math.sqrt(1 + x * x)));
  }
}

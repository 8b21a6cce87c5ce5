package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.tensor.Storage;

/** The elementary functions of one element. */
enum Elementary implements Mapping, Operator.Factory {
  ABS,
  ATAN,
  CEIL,
  COS,
  EXP,
  FLOOR,
  LOG,
  NEG,
  RECIPROCAL,
  ROUND,
  SIGN,
  SIN,
  SQRT;

  @Override
  public Operator create(NodeDefinition node) {
    return switch (this) {
      case ABS -> operator(node, Math::abs);
      case NEG -> operator(node, x -> -x);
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
      default -> {
        for (int i = 0; i < n; i++) {
          Storage.set(y, i, withoutKernel(Storage.get(x, i)));
        }
      }
    }
  }

  private double withoutKernel(double x) {
    return switch (this) {
      case ATAN -> Math.atan(x);
      case CEIL -> Math.ceil(x);
      case COS -> Math.cos(x);
      case FLOOR -> Math.floor(x);
      case ROUND -> Math.rint(x);
      case SIGN -> Math.signum(x);
      case SIN -> Math.sin(x);
      case ABS, EXP, LOG, NEG, RECIPROCAL, SQRT ->
          throw new IllegalStateException(this + " has a loop of its own");
    };
  }
}

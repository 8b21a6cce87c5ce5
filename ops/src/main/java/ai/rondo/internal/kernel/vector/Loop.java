package ai.rondo.internal.kernel.vector;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.Rehearsal;
import ai.rondo.internal.kernel.scalar.FloatArrayKernels;

/** The arithmetic loops of the array and gate kernels, each of which is rehearsed by itself. */
enum Loop {
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  RECTIFY,
  MAXIMUM,
  MINIMUM,
  MULTIPLY_ADD,
  ADD_SCALED,
  AFFINE,
  DIVIDE_BY,
  LEAK,
  CLAMP,
  ABS,
  FLUSH,
  HARD_SWISH,
  SQRT,
  ODD_POLYNOMIAL,
  PRODUCT,
  SUM_OF_PRODUCTS,
  BLEND,
  TIMES_SLOPE;

  /** The length of a trial's run, which is whole vectors of any width. */
  private static final int N = 256;

  @SuppressWarnings("ImmutableEnumChecker") // It changes which loop runs, and no result.
  private final Rehearsal rehearsal = new Trials(this);

  boolean isRehearsed() {
    return rehearsal.isOver();
  }

  private static final class Trials extends Rehearsal {
    private static final double[] SERIES = {1, 0.5, 0.25};

    private final Loop loop;

    Trials(Loop loop) {
      this.loop = loop;
    }

    @Override
    protected Runnable trial(boolean vector) {
      ArrayKernels<float[]> arrays =
          vector ? new VectorArrayKernels(false) : new FloatArrayKernels();
      GateKernel<float[]> gates = vector ? new VectorGateKernel(false) : new PlainGateKernel();
      float[] x = samples(2 * N);
      float[] y = new float[N];
      return () -> run(arrays, gates, x, y);
    }

    private void run(
        ArrayKernels<float[]> arrays, GateKernel<float[]> gates, float[] x, float[] y) {
      switch (loop) {
        case ADD -> arrays.add(x, 0, x, 0, y, 0, N);
        case SUBTRACT -> arrays.subtract(x, 0, x, 0, y, 0, N);
        case MULTIPLY -> arrays.multiply(x, 0, x, 0, y, 0, N);
        case DIVIDE -> arrays.divide(x, 0, x, 0, y, 0, N);
        case RECTIFY -> arrays.rectify(x, 0, x, 0, y, 0, N);
        case MAXIMUM -> arrays.maximum(x, 0, x, 0, y, 0, N);
        case MINIMUM -> arrays.minimum(x, 0, x, 0, y, 0, N);
        case MULTIPLY_ADD -> arrays.multiplyAdd(x, 0, x, 0, x, 0, y, 0, N);
        case ADD_SCALED -> arrays.addScaled(0, x, 0, y, 0, N);
        case AFFINE -> arrays.affine(2, 1, x, 0, y, 0, N);
        case DIVIDE_BY -> arrays.divideBy(2, x, 0, y, 0, N);
        case LEAK -> arrays.leak(2, x, 0, y, 0, N);
        case CLAMP -> arrays.clamp(1, 2, x, 0, y, 0, N);
        case ABS -> arrays.abs(x, 0, y, 0, N);
        case FLUSH -> arrays.flush(x, 0, y, 0, N);
        case HARD_SWISH -> arrays.hardSwish(x, 0, y, 0, N);
        case SQRT -> arrays.sqrt(x, 0, y, 0, N);
        case ODD_POLYNOMIAL -> arrays.oddPolynomial(SERIES, x, 0, y, 0, N);
        case PRODUCT -> gates.product(x, N, 0, 0, N);
        case SUM_OF_PRODUCTS -> gates.sumOfProducts(x, N, 0, 0, 0, 0, N);
        case BLEND -> gates.blend(x, N, 0, 0, 0, N);
        case TIMES_SLOPE -> gates.timesSlope(x, N, 0, 0, 0, 0, N);
      }
    }
  }
}

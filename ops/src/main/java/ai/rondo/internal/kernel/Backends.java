package ai.rondo.internal.kernel;

import ai.rondo.internal.kernel.scalar.DoubleArrayKernels;
import ai.rondo.internal.kernel.scalar.DoubleMatrixKernels;
import ai.rondo.internal.kernel.scalar.FloatArrayKernels;
import ai.rondo.internal.kernel.scalar.FloatMatrixKernels;
import ai.rondo.internal.kernel.scalar.LongMatrixKernels;
import ai.rondo.internal.kernel.scalar.ScalarFilterKernel;
import ai.rondo.internal.kernel.scalar.ScalarGateKernel;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/** Puts together the kernels and threads of a session. */
public final class Backends {
  private Backends() {}

  /**
   * Returns a backend.
   *
   * @param vector whether to use the vector kernels, if this JVM can run them well
   * @param threads the most threads that one call may compute on, the caller's included
   */
  public static Backend create(boolean vector, int threads) {
    Workers workers = new PooledWorkers(threads);
    if (!vector || VectorSupport.OBSTACLE != null) {
      return new Chosen(
          new FloatMatrixKernels(),
          new FloatArrayKernels(),
          new ScalarFilterKernel(),
          new ScalarGateKernel(),
          workers,
          "scalar");
    }
    boolean fma = VectorSupport.hasFma();
    // The register tiles are too large to choose between fused and plain arithmetic in a helper.
    Object matrix =
        fma ? VectorSupport.instantiate("VectorMatrixKernels") : new FloatMatrixKernels();
    String description = "vector, " + VectorSupport.bits() + (fma ? " bits, FMA" : " bits, no FMA");
    return new Chosen(
        (MatrixKernels<?>) matrix,
        (ArrayKernels<?>) VectorSupport.instantiate("VectorArrayKernels"),
        (FilterKernel<?>) VectorSupport.instantiate("VectorFilterKernel"),
        (GateKernel<?>) VectorSupport.instantiate("VectorGateKernel"),
        workers,
        description);
  }

  @SuppressWarnings("unchecked") // Callers pass the arrays of the type that they asked for.
  private record Chosen(
      MatrixKernels<?> floatMatrix,
      ArrayKernels<?> floatArrays,
      FilterKernel<?> floatFilter,
      GateKernel<?> floatGates,
      @Override Workers workers,
      @Override String description)
      implements Backend {
    private static final MatrixKernels<?> DOUBLE_MATRIX = new DoubleMatrixKernels();
    private static final MatrixKernels<?> LONG_MATRIX = new LongMatrixKernels();
    private static final ArrayKernels<?> DOUBLE_ARRAYS = new DoubleArrayKernels();
    private static final FilterKernel<?> DOUBLE_FILTER = new ScalarFilterKernel();
    private static final GateKernel<?> DOUBLE_GATES = new ScalarGateKernel();

    @Override
    public MatrixKernels<Object> matrix(ElementType type) {
      MatrixKernels<?> kernels =
          switch (Storage.of(type)) {
            case FLOATS -> floatMatrix;
            case DOUBLES -> DOUBLE_MATRIX;
            case LONGS -> LONG_MATRIX;
          };
      return (MatrixKernels<Object>) kernels;
    }

    @Override
    public ArrayKernels<Object> arrays(ElementType type) {
      if (!type.isFloatingPoint()) {
        throw new IllegalArgumentException("there are no array kernels for " + type);
      }
      return (ArrayKernels<Object>) (type == ElementType.DOUBLE ? DOUBLE_ARRAYS : floatArrays);
    }

    @Override
    public FilterKernel<Object> filter(ElementType type) {
      return (FilterKernel<Object>) (type == ElementType.DOUBLE ? DOUBLE_FILTER : floatFilter);
    }

    @Override
    public GateKernel<Object> gates(ElementType type) {
      return (GateKernel<Object>) (type == ElementType.DOUBLE ? DOUBLE_GATES : floatGates);
    }
  }
}

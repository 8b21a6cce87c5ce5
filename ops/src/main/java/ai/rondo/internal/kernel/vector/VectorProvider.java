package ai.rondo.internal.kernel.vector;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.AttentionKernel;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.kernel.WinogradKernels;
import ai.rondo.internal.kernel.scalar.ScalarProvider;

/** The kernels on the Vector API. */
public final class VectorProvider extends ScalarProvider {
  private static final MatrixKernels MATRIX = new VectorMatrixKernels();
  private static final ArrayKernels ARRAYS = new ArrayKernels(new VectorArrayKernels());
  private static final WindowKernels<float[]> WINDOWS = new VectorWindowKernels();
  private static final GateKernel<?> GATES = new VectorGateKernel();

  @Override
  public String description() {
    return "vector, " + Float.SIZE * Species.LANES + (Species.FMA ? " bits, FMA" : " bits, no FMA");
  }

  /**
   * The tiles need FMA. A helper method that chose between fused and plain arithmetic would not be
   * inlined into methods of their size.
   */
  @Override
  public MatrixKernels matrix() {
    return Species.FMA ? MATRIX : super.matrix();
  }

  @Override
  public IntegerKernels integers() {
    return Species.FMA ? new VectorIntegerKernels() : super.integers();
  }

  @Override
  public ArrayKernels arrays() {
    return ARRAYS;
  }

  @Override
  public WindowKernels<?> windows() {
    return Species.FMA ? WINDOWS : super.windows();
  }

  @Override
  public WinogradKernels<?> winograd() {
    return Species.FMA ? new VectorWinogradKernels() : super.winograd();
  }

  @Override
  public GateKernel<?> gates() {
    return GATES;
  }

  @Override
  public AttentionKernel attention() {
    return Species.FMA ? new VectorAttentionKernel() : super.attention();
  }
}

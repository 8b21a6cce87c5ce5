package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.AttentionKernel;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.kernel.WinogradKernels;

/** The kernels that run on any JVM, and that the others are tested against. */
public class ScalarProvider implements KernelProvider {
  private static final MatrixKernels MATRIX = new FloatMatrixKernels();
  private static final ArrayKernels ARRAYS = new ArrayKernels(new FloatArrayKernels());
  private static final WindowKernels<float[]> WINDOWS = new FloatWindowKernels();
  private static final GateKernel<?> GATES = new ScalarGateKernel();

  @Override
  public String description() {
    return "scalar";
  }

  @Override
  public MatrixKernels matrix() {
    return MATRIX;
  }

  @Override
  public IntegerKernels integers() {
    return new ScalarIntegerKernels();
  }

  @Override
  public ArrayKernels arrays() {
    return ARRAYS;
  }

  @Override
  public WindowKernels<?> windows() {
    return WINDOWS;
  }

  @Override
  public WinogradKernels<?> winograd() {
    return new ScalarWinogradKernels();
  }

  @Override
  public GateKernel<?> gates() {
    return GATES;
  }

  @Override
  public FusedCell.Factory cells() {
    return layout -> null;
  }

  @Override
  public AttentionKernel attention() {
    return new FloatAttentionKernel();
  }
}

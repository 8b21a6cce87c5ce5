package ai.rondo.internal.kernel;

/**
 * The kernels of one back end: scalar, vector or native. One is chosen per JVM, and operators never
 * know which. Each back end builds on the one before it, and replaces what it does better.
 */
public interface KernelProvider {
  /** Says which kernels these are, such as {@code vector, 256 bits, FMA}. */
  String description();

  MatrixKernels matrix();

  IntegerKernels integers();

  ArrayKernels<float[]> arrays();

  WindowKernels<float[]> windows();

  WinogradKernels winograd();

  GateKernel<?> gates();

  FusedCell.Factory cells();
}

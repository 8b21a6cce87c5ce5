package ai.rondo.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * The kernels of one back end: scalar, vector or native. One is chosen per JVM, and operators never
 * know which. Each back end builds on the one before it, and replaces what it does better.
 */
public interface KernelProvider {
  /** Says which kernels these are, such as {@code vector, 256 bits, FMA}. */
  String description();

  MatrixKernels matrix();

  IntegerKernels integers();

  ArrayKernels arrays();

  WindowKernels<?> windows();

  WinogradKernels<?> winograd();

  GateKernel<?> gates();

  FusedCell.Factory cells();

  AttentionKernel attention();

  /** Returns null if these kernels apply a Fourier basis as they do any other filters. */
  default @Nullable FourierKernel fourier() {
    return null;
  }

  /**
   * Returns a device for one workspace, or null if these kernels compute on Java's arrays.
   *
   * @param checkCancelled is called about once for each millisecond of work, on any thread
   */
  default @Nullable Device newDevice(Runnable checkCancelled) {
    return null;
  }

  /** Returns a constant's floats where these kernels read them, which may be where they are. */
  default Object resident(float[] constant) {
    return constant;
  }
}

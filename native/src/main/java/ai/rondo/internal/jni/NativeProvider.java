package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.kernel.WinogradKernels;

/** The native kernels, and Java's for what they leave out. */
final class NativeProvider implements KernelProvider {
  private final Library library;
  private final KernelProvider java;
  private final MatrixKernels matrix;
  private final ArrayKernels<float[]> arrays;
  private final WindowKernels<float[]> windows;

  NativeProvider(Library library, KernelProvider java) {
    this.library = library;
    this.java = java;
    this.matrix = new NativeMatrixKernels(library);
    this.arrays = new NativeArrayKernels(java.arrays());
    this.windows = new NativeWindowKernels(library, java.windows());
  }

  @Override
  public String description() {
    return "native "
        + library.variant()
        + ", "
        + Float.SIZE * library.width()
        + " bits, FMA; other kernels: "
        + java.description();
  }

  @Override
  public MatrixKernels matrix() {
    return matrix;
  }

  @Override
  public IntegerKernels integers() {
    return new NativeIntegerKernels(library);
  }

  @Override
  public ArrayKernels<float[]> arrays() {
    return arrays;
  }

  @Override
  public WindowKernels<float[]> windows() {
    return windows;
  }

  @Override
  public WinogradKernels winograd() {
    return new NativeWinogradKernels(library.width());
  }

  @Override
  public GateKernel<?> gates() {
    return java.gates();
  }

  @Override
  public FusedCell.Factory cells() {
    return layout -> new NativeCell(library, layout);
  }
}

package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.WindowKernels;

/** The native kernels, and Java's for what they leave out. */
final class NativeProvider implements KernelProvider {
  private final Library library;
  private final KernelProvider java;
  private final MatrixKernels matrix;

  NativeProvider(Library library, KernelProvider java) {
    this.library = library;
    this.java = java;
    this.matrix = new NativeMatrixKernels(library);
  }

  @Override
  public String description() {
    return "vector, native "
        + library.variant()
        + ", "
        + Float.SIZE * library.width()
        + " bits, FMA";
  }

  @Override
  public MatrixKernels matrix() {
    return matrix;
  }

  @Override
  public ArrayKernels<float[]> arrays() {
    return java.arrays();
  }

  @Override
  public WindowKernels<float[]> windows() {
    return java.windows();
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

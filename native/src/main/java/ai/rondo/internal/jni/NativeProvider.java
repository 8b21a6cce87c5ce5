package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.AttentionKernel;
import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.kernel.FourierKernel;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.kernel.WinogradKernels;

/** The native kernels, which compute off the heap, and Java's for the operators that stay on it. */
final class NativeProvider implements KernelProvider {
  private final Library library;
  private final KernelProvider java;
  private final Pages pages;
  private final MatrixKernels matrix;

  NativeProvider(Library library, KernelProvider java, Pages pages) {
    this.library = library;
    this.java = java;
    this.pages = pages;
    this.matrix = new NativeMatrixKernels(library, pages);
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
  public Device newDevice(Runnable checkCancelled) {
    return new NativeDevice(pages, checkCancelled);
  }

  @Override
  public Object resident(float[] constant) {
    Region region = NativeRegion.constant(pages, constant.length);
    region.write(0, constant, 0, constant.length);
    return region;
  }

  @Override
  public MatrixKernels matrix() {
    return matrix;
  }

  @Override
  public IntegerKernels integers() {
    return new NativeIntegerKernels(library.width(), pages, java.integers());
  }

  @Override
  public ArrayKernels arrays() {
    return java.arrays();
  }

  @Override
  public WindowKernels<?> windows() {
    return new NativeWindowKernels(library.width());
  }

  @Override
  public WinogradKernels<?> winograd() {
    return new NativeWinogradKernels(library.width());
  }

  @Override
  public FourierKernel fourier() {
    return new NativeFourierKernel();
  }

  @Override
  public GateKernel<?> gates() {
    return new NativeGateKernel(library.width());
  }

  @Override
  public FusedCell.Factory cells() {
    return layout -> new NativeCell(library.width(), layout);
  }

  @Override
  public AttentionKernel attention() {
    return new NativeAttentionKernel();
  }
}

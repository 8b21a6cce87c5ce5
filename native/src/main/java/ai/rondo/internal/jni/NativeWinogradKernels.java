package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WinogradKernels;
import java.util.Objects;

/** Checks the calls of winograd.c. */
final class NativeWinogradKernels implements WinogradKernels {
  private final int lanes;

  NativeWinogradKernels(int lanes) {
    this.lanes = lanes;
  }

  @Override
  public void spread(
      Stencil stencil, int n, int channels, float[] x, int xAt, float[] y, int yAt, int yStride) {
    Ranges.checkWholeVectors(n, lanes);
    Objects.checkIndex(TERMS - 1, stencil.offsets().length);
    int read = Math.addExact(stencil.reach(), n);
    Ranges.checkMatrix(x.length, xAt, channels, stencil.groupSize(), read, 1);
    Ranges.checkMatrix(y.length, yAt, channels, yStride, Math.multiplyExact(TERMS, n), 1);
    spread(stencil.offsets(), stencil.groupSize(), n, channels, x, xAt, y, yAt, yStride);
  }

  private static native void spread(
      int[] offsets,
      int plane,
      int n,
      int channels,
      float[] x,
      int xAt,
      float[] y,
      int yAt,
      int yStride);

  @Override
  public void gather(
      int n,
      int filters,
      float[] x,
      int xAt,
      int xStride,
      float[] bias,
      int biasAt,
      float[] y,
      int yAt) {
    Ranges.checkWholeVectors(n, lanes);
    Ranges.checkRun(bias.length, biasAt, filters);
    Ranges.checkMatrix(x.length, xAt, TERMS, xStride, Math.multiplyExact(filters, n), 1);
    Ranges.checkRun(y.length, yAt, (long) RESULTS * filters * n);
    sum(n, filters, x, xAt, xStride, bias, biasAt, y, yAt);
  }

  private static native void sum(
      int n,
      int filters,
      float[] x,
      int xAt,
      int xStride,
      float[] bias,
      int biasAt,
      float[] y,
      int yAt);
}

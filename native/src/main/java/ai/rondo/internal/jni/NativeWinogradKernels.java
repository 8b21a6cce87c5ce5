package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WinogradKernels;

/** Writes the commands of winograd.c. */
record NativeWinogradKernels(int lanes) implements WinogradKernels<Object> {
  @Override
  public void spread(
      Stencil stencil, int n, int channels, Object x, int xAt, Object y, int yAt, int yStride) {
    NativeWindowKernels.checkWholeVectors(n, lanes);
    NativeRegion.begin(y, Tape.Kind.SPREAD)
        .put(n)
        .put(channels)
        .matrix(x, xAt, channels, stencil.groupSize(), Math.addExact(stencil.reach(), n), 1)
        .put(stencil.groupSize())
        .matrix(y, yAt, channels, yStride, Math.multiplyExact(TERMS, n), 1)
        .put(yStride)
        .put(stencil.offsets(), TERMS)
        .end((long) Tape.ELEMENT_WORK * RESULTS * channels * n);
  }

  @Override
  public void gather(
      int n,
      int filters,
      Object x,
      int xAt,
      int xStride,
      Object bias,
      int biasAt,
      Object y,
      int yAt) {
    NativeWindowKernels.checkWholeVectors(n, lanes);
    NativeRegion.begin(y, Tape.Kind.GATHER)
        .put(n)
        .put(filters)
        .matrix(x, xAt, TERMS, xStride, Math.multiplyExact(filters, n), 1)
        .put(xStride)
        .run(bias, biasAt, filters)
        .run(y, yAt, (long) RESULTS * filters * n)
        .end((long) Tape.ELEMENT_WORK * RESULTS * filters * n);
  }
}

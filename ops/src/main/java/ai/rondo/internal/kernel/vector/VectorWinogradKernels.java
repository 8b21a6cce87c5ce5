package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static jdk.incubator.vector.FloatVector.fromArray;

import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WinogradKernels;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorShuffle;

/** Winograd's transforms on the Vector API, in loops small enough for the compiler to inline. */
final class VectorWinogradKernels implements WinogradKernels<float[]> {
  private static final VectorMask<Float> ODD_LANES =
      VectorMask.fromLong(FLOATS, 0xAAAA_AAAA_AAAA_AAAAL);

  // These take each lane of one half twice.
  private static final VectorShuffle<Float> LOWER = VectorShuffle.fromOp(FLOATS, lane -> lane / 2);
  private static final VectorShuffle<Float> UPPER =
      VectorShuffle.fromOp(FLOATS, lane -> (LANES + lane) / 2);

  @Override
  public void spread(
      Stencil stencil, int n, int channels, float[] x, int xAt, float[] y, int yAt, int yStride) {
    for (int channel = 0; channel < channels; channel++) {
      int from = xAt + channel * stencil.groupSize();
      int to = yAt + channel * yStride;
      spreadRow(stencil.offsets(), 0, -1, 2, x, from, y, to, n);
      spreadRow(stencil.offsets(), 1, 1, 2, x, from, y, to + 4 * n, n);
      spreadRow(stencil.offsets(), 2, -1, 1, x, from, y, to + 8 * n, n);
      spreadRow(stencil.offsets(), 1, -1, 3, x, from, y, to + 12 * n, n);
    }
  }

  /** Gives one row of terms, from one row of the tile plus or minus another. */
  private static void spreadRow(
      int[] taps, int row, float sign, int other, float[] x, int xAt, float[] y, int yAt, int n) {
    FloatVector s = FloatVector.broadcast(FLOATS, sign);
    int p = 4 * row;
    int q = 4 * other;
    for (int i = 0; i < n; i += LANES) {
      int at = xAt + i;
      var a = s.fma(fromArray(FLOATS, x, at + taps[q]), fromArray(FLOATS, x, at + taps[p]));
      var b = s.fma(fromArray(FLOATS, x, at + taps[q + 1]), fromArray(FLOATS, x, at + taps[p + 1]));
      var c = s.fma(fromArray(FLOATS, x, at + taps[q + 2]), fromArray(FLOATS, x, at + taps[p + 2]));
      var d = s.fma(fromArray(FLOATS, x, at + taps[q + 3]), fromArray(FLOATS, x, at + taps[p + 3]));
      a.sub(c).intoArray(y, yAt + i);
      b.add(c).intoArray(y, yAt + n + i);
      c.sub(b).intoArray(y, yAt + 2 * n + i);
      b.sub(d).intoArray(y, yAt + 3 * n + i);
    }
  }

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
    for (int column = 0; column < 4; column++) {
      gatherColumn(x, xAt + column * xStride, 4 * xStride, filters * n);
    }
    for (int line = 0; line < 2 * filters; line++) {
      int from = xAt + line % 2 * 4 * xStride + line / 2 * n;
      gatherRow(x, from, xStride, bias[biasAt + line / 2], y, yAt + 2 * line * n, n);
    }
  }

  /** Leaves the two results in place of the first two terms. */
  private static void gatherColumn(float[] x, int at, int step, int count) {
    for (int i = at; i < at + count; i += LANES) {
      var b = fromArray(FLOATS, x, i + step);
      var c = fromArray(FLOATS, x, i + 2 * step);
      fromArray(FLOATS, x, i).add(b).add(c).intoArray(x, i);
      b.sub(c).sub(fromArray(FLOATS, x, i + 3 * step)).intoArray(x, i + step);
    }
  }

  private static void gatherRow(float[] x, int at, int step, float bias, float[] y, int to, int n) {
    for (int i = 0; i < n; i += LANES) {
      var b = fromArray(FLOATS, x, at + step + i);
      var c = fromArray(FLOATS, x, at + 2 * step + i);
      var left = fromArray(FLOATS, x, at + i).add(b).add(c).add(bias);
      var right = b.sub(c).sub(fromArray(FLOATS, x, at + 3 * step + i)).add(bias);
      left.rearrange(LOWER).blend(right.rearrange(LOWER), ODD_LANES).intoArray(y, to + 2 * i);
      left.rearrange(UPPER)
          .blend(right.rearrange(UPPER), ODD_LANES)
          .intoArray(y, to + 2 * i + LANES);
    }
  }
}

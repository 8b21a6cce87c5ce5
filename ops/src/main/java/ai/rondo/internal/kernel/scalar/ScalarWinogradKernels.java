package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WinogradKernels;

/** Winograd's transforms in plain loops, one axis at a time. */
final class ScalarWinogradKernels implements WinogradKernels<float[]> {
  @Override
  public void spread(
      Stencil stencil, int n, int channels, float[] x, int xAt, float[] y, int yAt, int yStride) {
    for (int channel = 0; channel < channels; channel++) {
      int to = yAt + channel * yStride;
      for (int t = 0; t < TERMS; t++) {
        int from = xAt + channel * stencil.groupSize() + stencil.offsets()[t];
        System.arraycopy(x, from, y, to + t * n, n);
      }
      spreadFour(y, to, 4 * n, 4 * n);
      for (int row = 0; row < 4; row++) {
        spreadFour(y, to + 4 * row * n, n, n);
      }
    }
  }

  private static void spreadFour(float[] y, int at, int step, int count) {
    for (int i = at; i < at + count; i++) {
      float b = y[i + step];
      float c = y[i + 2 * step];
      y[i] -= c;
      y[i + step] = b + c;
      y[i + 2 * step] = c - b;
      y[i + 3 * step] = b - y[i + 3 * step];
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
      gatherFour(x, xAt + column * xStride, 4 * xStride, filters * n);
    }
    for (int row = 0; row < 2; row++) {
      int from = xAt + 4 * row * xStride;
      gatherFour(x, from, xStride, filters * n);
      for (int f = 0; f < filters; f++) {
        int to = yAt + (2 * f + row) * 2 * n;
        for (int i = 0; i < n; i++) {
          y[to + 2 * i] = x[from + f * n + i] + bias[biasAt + f];
          y[to + 2 * i + 1] = x[from + xStride + f * n + i] + bias[biasAt + f];
        }
      }
    }
  }

  /** Leaves the two results in place of the first two terms. */
  private static void gatherFour(float[] x, int at, int step, int count) {
    for (int i = at; i < at + count; i++) {
      float b = x[i + step];
      float c = x[i + 2 * step];
      x[i] = x[i] + b + c;
      x[i + step] = b - c - x[i + 3 * step];
    }
  }
}

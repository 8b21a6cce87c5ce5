package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.FloatPanels;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The float product without the Vector API: eight sums in registers along a narrow panel. */
public final class FloatMatrixKernels extends FloatPanels {
  private static final int PANEL = 8;

  public FloatMatrixKernels() {
    super(PANEL);
  }

  @Override
  public void multiply(
      int rows,
      int depth,
      int columns,
      float[] a,
      int aOffset,
      int aStride,
      float[] packed,
      int packedOffset,
      int packedDepth,
      float @Nullable [] start,
      int startOffset,
      int startStride,
      float[] c,
      int cOffset,
      int cStride) {
    for (int j = 0; j < columns; j += PANEL) {
      int width = Math.min(PANEL, columns - j);
      int bAt = packedOffset + LEAD + j * packedDepth;
      for (int i = 0; i < rows; i++) {
        int cAt = cOffset + i * cStride + j;
        if (start == null) {
          Arrays.fill(c, cAt, cAt + width, 0);
        } else {
          System.arraycopy(start, startOffset + i * startStride + j, c, cAt, width);
        }
        if (width == PANEL) {
          addPanel(depth, a, aOffset + i * aStride, packed, bAt, c, cAt);
        } else {
          addEdge(depth, width, a, aOffset + i * aStride, packed, bAt, c, cAt);
        }
      }
    }
  }

  private static void addPanel(
      int depth, float[] a, int aAt, float[] b, int bAt, float[] c, int cAt) {
    float c0 = c[cAt];
    float c1 = c[cAt + 1];
    float c2 = c[cAt + 2];
    float c3 = c[cAt + 3];
    float c4 = c[cAt + 4];
    float c5 = c[cAt + 5];
    float c6 = c[cAt + 6];
    float c7 = c[cAt + 7];
    for (int k = 0; k < depth; k++) {
      float x = a[aAt + k];
      c0 += x * b[bAt + k * PANEL];
      c1 += x * b[bAt + k * PANEL + 1];
      c2 += x * b[bAt + k * PANEL + 2];
      c3 += x * b[bAt + k * PANEL + 3];
      c4 += x * b[bAt + k * PANEL + 4];
      c5 += x * b[bAt + k * PANEL + 5];
      c6 += x * b[bAt + k * PANEL + 6];
      c7 += x * b[bAt + k * PANEL + 7];
    }
    c[cAt] = c0;
    c[cAt + 1] = c1;
    c[cAt + 2] = c2;
    c[cAt + 3] = c3;
    c[cAt + 4] = c4;
    c[cAt + 5] = c5;
    c[cAt + 6] = c6;
    c[cAt + 7] = c7;
  }

  private static void addEdge(
      int depth, int width, float[] a, int aAt, float[] b, int bAt, float[] c, int cAt) {
    for (int j = 0; j < width; j++) {
      float sum = c[cAt + j];
      for (int k = 0; k < depth; k++) {
        sum += a[aAt + k] * b[bAt + k * PANEL + j];
      }
      c[cAt + j] = sum;
    }
  }
}

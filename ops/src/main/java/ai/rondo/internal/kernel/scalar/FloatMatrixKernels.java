package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.FloatPanels;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The float product without the Vector API. A large one runs in loops that the compiler vectorises
 * by itself; a thin one keeps eight sums in registers along a panel.
 */
public final class FloatMatrixKernels extends FloatPanels {
  static final int PANEL = 8;

  private static final int LEAST_BLOCK_ROWS = 4;
  private static final int LEAST_BLOCK_COLUMNS = 96;
  private static final ThreadLocal<UnpackedBlock> BLOCK =
      ThreadLocal.withInitial(UnpackedBlock::new);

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
    for (int i = 0; i < rows; i++) {
      int cAt = cOffset + i * cStride;
      if (start == null) {
        Arrays.fill(c, cAt, cAt + columns, 0);
      } else {
        System.arraycopy(start, startOffset + i * startStride, c, cAt, columns);
      }
    }
    int width;
    for (int j = 0; j < columns; j += width) {
      boolean large = rows >= LEAST_BLOCK_ROWS && columns - j >= LEAST_BLOCK_COLUMNS;
      width = Math.min(large ? UnpackedBlock.WIDTH : PANEL, columns - j);
      int bAt = packedOffset + LEAD + j * packedDepth;
      if (large) {
        UnpackedBlock block = BLOCK.get();
        for (int k = 0; k < depth; k += UnpackedBlock.DEPTH) {
          block.unpack(
              Math.min(UnpackedBlock.DEPTH, depth - k),
              width,
              packed,
              bAt + k * PANEL,
              packedDepth * PANEL);
          for (int i = 0; i < rows; i++) {
            block.addProduct(a, aOffset + i * aStride + k, c, cOffset + i * cStride + j);
          }
        }
      } else {
        for (int i = 0; i < rows; i++) {
          if (width == PANEL) {
            addPanel(depth, a, aOffset + i * aStride, packed, bAt, c, cOffset + i * cStride + j);
          } else {
            addEdge(
                depth, width, a, aOffset + i * aStride, packed, bAt, c, cOffset + i * cStride + j);
          }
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

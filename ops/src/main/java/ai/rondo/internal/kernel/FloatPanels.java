package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** The packed layout of a float matrix: panels of a fixed width, the last padded with zeros. */
public abstract class FloatPanels implements MatrixKernels<float[]> {
  /**
   * The floats before the first panel, which with the array's header fill a cache line. See {@link
   * PanelMemory}.
   */
  protected static final int LEAD = 12;

  /** The depth to transpose at a time, so that the part of the panel being written stays cached. */
  private static final int TRANSPOSE_DEPTH = 128;

  private final int width;

  protected FloatPanels(int width) {
    this.width = width;
  }

  @Override
  public final int panelWidth() {
    return width;
  }

  @Override
  public final int packedLength(int depth, int columns) {
    long padded = (columns + width - 1L) / width * width;
    // Sixteen spare floats hold the lead, and keep a second matrix in the array aligned as well.
    return Shapes.dimension(padded * depth + 16);
  }

  @Override
  public final void pack(
      float[] b,
      int offset,
      int depthStride,
      int columnStride,
      int depth,
      int columns,
      float[] packed,
      int packedOffset) {
    for (int j = 0; j < columns; j += width) {
      int count = Math.min(width, columns - j);
      int from = offset + j * columnStride;
      int to = packedOffset + LEAD + j * depth;
      if (count < width) {
        Arrays.fill(packed, to, to + width * depth, 0);
      }
      if (columnStride == 1) {
        copyRows(b, from, depthStride, depth, count, packed, to);
      } else {
        for (int k = 0; k < depth; k += TRANSPOSE_DEPTH) {
          int run = Math.min(TRANSPOSE_DEPTH, depth - k);
          copyColumns(
              b,
              from + k * depthStride,
              depthStride,
              columnStride,
              run,
              count,
              packed,
              to + k * width);
        }
      }
    }
  }

  /** Copies {@code count} floats of each of B's rows into a panel. */
  protected void copyRows(
      float[] b, int from, int depthStride, int depth, int count, float[] panel, int to) {
    for (int k = 0; k < depth; k++) {
      System.arraycopy(b, from + k * depthStride, panel, to + k * width, count);
    }
  }

  private void copyColumns(
      float[] b,
      int from,
      int depthStride,
      int columnStride,
      int depth,
      int count,
      float[] panel,
      int to) {
    int j = 0;
    for (; depthStride == 1 && j + 4 <= count; j += 4) {
      interleave(b, from + j * columnStride, columnStride, depth, panel, to + j, width);
    }
    for (; j < count; j++) {
      for (int k = 0; k < depth; k++) {
        panel[to + j + k * width] = b[from + j * columnStride + k * depthStride];
      }
    }
  }

  /** Copies four contiguous columns, side by side. */
  private static void interleave(
      float[] b, int from, int columnStride, int depth, float[] panel, int to, int width) {
    for (int k = from; k < from + depth; k++, to += width) {
      float x0 = b[k];
      float x1 = b[k + columnStride];
      float x2 = b[k + 2 * columnStride];
      float x3 = b[k + 3 * columnStride];
      panel[to] = x0;
      panel[to + 1] = x1;
      panel[to + 2] = x2;
      panel[to + 3] = x3;
    }
  }
}

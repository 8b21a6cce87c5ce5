package ai.rondo.internal.kernel;

import java.util.Objects;

/**
 * The right-hand side B [depth, columns] of a product. It goes with the {@link Multiplier}s of the
 * {@link MatrixKernels} that made it. Once filled, any number of threads may multiply by it.
 *
 * <p>The layout is for back ends alone. The columns are cut into panels of one width, the last
 * padded with zeros. Panels follow each other, and each is stored row by row.
 */
public class PackedMatrix {
  /** The depth to transpose at a time, so that the part of the panel being written stays cached. */
  private static final int TRANSPOSE_DEPTH = 128;

  private final Room room;
  private final int width;
  private final int mostDepth;
  private final int mostColumns;
  private int depth;
  private int columns;

  protected PackedMatrix(Room room, int width, int depth, int columns) {
    this.room = room;
    this.width = width;
    this.mostDepth = depth;
    this.mostColumns = columns;
    this.depth = depth;
    this.columns = columns;
  }

  public final int depth() {
    return depth;
  }

  public final int columns() {
    return columns;
  }

  /** Returns the columns of whole panels. */
  public final int paddedColumns() {
    return (columns + width - 1) & -width;
  }

  public final Object array() {
    return room.array();
  }

  /** Returns where the first panel starts in the array. */
  public final int origin() {
    return room.offset();
  }

  /** Returns the distance from one panel to the next. */
  public final int panelLength() {
    return depth * width;
  }

  /** Returns how many elements come before a row of the panel that starts at a column. */
  public final int indexOf(int row, int column) {
    if ((column & (width - 1)) != 0) {
      throw new IllegalArgumentException("column " + column + " starts no panel of " + width);
    }
    return column * depth + row * width;
  }

  /**
   * Resizes the matrix, to at most its original size in each dimension. Its contents are then
   * undefined.
   */
  public final PackedMatrix resize(int newDepth, int newColumns) {
    Objects.checkFromToIndex(0, newDepth, mostDepth);
    Objects.checkFromToIndex(0, newColumns, mostColumns);
    depth = newDepth;
    columns = newColumns;
    return this;
  }

  /** Sets every element (k, j) to {@code source[at + k * depthStride + j * columnStride]}. */
  public void pack(Object source, int at, int depthStride, int columnStride) {
    Object panels = array();
    for (int j = 0; j < columns; j += width) {
      int count = Math.min(width, columns - j);
      int from = at + j * columnStride;
      int to = origin() + j * depth;
      if (count < width) {
        Runs.clear(panels, to, panelLength());
      }
      if (columnStride == 1 && width > 1) {
        copyRows(source, from, depthStride, count, to);
      } else {
        copyColumns(source, from, depthStride, columnStride, count, to);
      }
    }
  }

  /** Copies {@code count} contiguous elements of each of B's rows into a panel. */
  protected void copyRows(Object source, int from, int depthStride, int count, int to) {
    Object panels = array();
    for (int k = 0; k < depth; k++) {
      System.arraycopy(source, from + k * depthStride, panels, to + k * width, count);
    }
  }

  private void copyColumns(
      Object source, int from, int depthStride, int columnStride, int count, int to) {
    Object panels = array();
    for (int k = 0; k < depth; k += TRANSPOSE_DEPTH) {
      int run = Math.min(TRANSPOSE_DEPTH, depth - k);
      int first = from + k * depthStride;
      int j = 0;
      for (; depthStride == 1 && j + 4 <= count && source instanceof float[] floats; j += 4) {
        interleave(floats, first + j * columnStride, columnStride, run, to + k * width + j);
      }
      for (; j < count; j++) {
        Runs.copy(
            source, first + j * columnStride, depthStride, panels, to + k * width + j, width, run);
      }
    }
  }

  /** Copies four contiguous columns, side by side. */
  private void interleave(float[] source, int from, int columnStride, int run, int to) {
    float[] panel = (float[]) array();
    for (int k = from; k < from + run; k++, to += width) {
      float x0 = source[k];
      float x1 = source[k + columnStride];
      float x2 = source[k + 2 * columnStride];
      float x3 = source[k + 3 * columnStride];
      panel[to] = x0;
      panel[to + 1] = x1;
      panel[to + 2] = x2;
      panel[to + 3] = x3;
    }
  }
}

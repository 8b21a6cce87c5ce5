package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.PanelMemory;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tensor [D, rows, columns] as matrices ready for products: one per direction and run of rows.
 */
final class PackedWeights {
  /** The panels that the product reads side by side for a single row. */
  private static final int STRIP_PANELS = 4;

  private final MatrixKernels<Object> kernels;
  private final int padding;
  private final int parts;
  private final List<Matrix> matrices = new ArrayList<>();
  private int length;
  private Buffer.Memory memory = new Buffer.Memory();
  private @Nullable Buffer changing;
  private int origin;

  PackedWeights(
      MatrixKernels<Object> kernels, int padding, int[] shape, int[] partRows, Weights.Pass pass) {
    this.kernels = kernels;
    this.padding = padding;
    this.parts = partRows.length;
    int columns = shape[2];
    int source = 0;
    for (int direction = 0; direction < shape[0]; direction++) {
      for (int rows : partRows) {
        Matrix matrix =
            pass == Weights.Pass.FORWARD
                ? new Matrix(source, columns, 1, rows, columns)
                : new Matrix(source, rows, columns, columns, 1);
        matrices.add(matrix);
        source += rows * columns;
        length =
            Shapes.dimension((long) length + kernels.packedLength(matrix.depth, matrix.columns));
      }
    }
  }

  /** Returns the elements of memory that it needs. */
  int length() {
    return length;
  }

  void packOnce(Buffer source, Buffer.Memory target) {
    memory = target;
    pack(source);
  }

  /** Packs weights that last as long as the session, on cache lines. */
  void packConstant(Buffer source) {
    placeOnCacheLines(source);
    pack(source);
  }

  void packOnEveryRun(Buffer source, Call call) {
    if (PanelMemory.isShared(kernels, length)) {
      call.context().charge((long) length * Float.BYTES);
      placeOnCacheLines(source);
    } else {
      memory = call.scratch(source.type(), length).memory();
    }
    changing = source;
  }

  private void placeOnCacheLines(Buffer source) {
    PanelMemory room = PanelMemory.allocate(kernels, source.type(), length);
    memory.array = room.array();
    origin = room.offset();
  }

  /** Packs the weights of this run, if they can differ from the last one's. */
  void refresh() {
    if (changing != null) {
      pack(changing);
    }
  }

  Matrix matrix(int direction, int part) {
    return matrices.get(direction * parts + part);
  }

  private void pack(Buffer source) {
    for (int i = 0; i < matrices.size(); i++) {
      matrices.get(i).pack(source.array());
    }
  }

  /** The right-hand side of a product. */
  final class Matrix {
    private final int offset = length;
    private final int source;
    private final int depth;
    private final int depthStride;
    private final int columns;
    private final int columnStride;
    private final int paddedColumns;

    private Matrix(int source, int depth, int depthStride, int columns, int columnStride) {
      this.source = source;
      this.depth = depth;
      this.depthStride = depthStride;
      this.columns = columns;
      this.columnStride = columnStride;
      this.paddedColumns = Frame.roundUp(columns, padding);
    }

    private void pack(Object tensor) {
      kernels.pack(
          tensor, source, depthStride, columnStride, depth, columns, memory.array, origin + offset);
    }

    /**
     * Computes c = start + a·this for so many rows, with a from column {@code from} on, and start
     * and c from column {@code to} on. It writes whole machine vectors, so it spoils what follows
     * in c.
     */
    void multiply(int rows, Rows a, int from, @Nullable Rows start, Rows c, int to) {
      multiplyColumns(0, paddedColumns, rows, a, from, start, c, to);
    }

    /** Gives the same result, but takes the strips of columns in the opposite order. */
    void multiplyRightToLeft(int rows, Rows a, int from, @Nullable Rows start, Rows c, int to) {
      int strip = STRIP_PANELS * kernels.panelWidth();
      for (int first = (paddedColumns - 1) / strip * strip; first >= 0; first -= strip) {
        multiplyColumns(first, Math.min(strip, paddedColumns - first), rows, a, from, start, c, to);
      }
    }

    private void multiplyColumns(
        int first, int count, int rows, Rows a, int from, @Nullable Rows start, Rows c, int to) {
      kernels.multiply(
          rows,
          depth,
          count,
          a.array(),
          a.at(0) + from,
          a.stride,
          memory.array,
          origin + offset + first * depth,
          start == null ? null : start.array(),
          start == null ? 0 : start.at(0) + to + first,
          start == null ? 0 : start.stride,
          c.array(),
          c.at(0) + to + first,
          c.stride);
    }
  }
}

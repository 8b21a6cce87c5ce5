package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.PanelMemory;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A tensor [D, rows, columns] as matrices ready for products: one per direction and run of rows.
 */
final class PackedWeights {
  /** The matrices of each direction. */
  final int parts;

  private final MatrixKernels<Object> kernels;
  private final int padding;

  private final List<Matrix> matrices = new ArrayList<>();
  private int length;
  private Supplier<Object> memory = () -> Buffer.Memory.EMPTY;
  private int origin;
  private @Nullable Buffer changing;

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

  /** Packs weights that last as long as the session, on cache lines. */
  void packConstant(Buffer source) {
    PanelMemory room = PanelMemory.allocate(kernels, source.type(), length);
    memory = room::array;
    origin = room.offset();
    pack(source);
  }

  /** Packs weights that are the same on every run of a step. */
  void packFixed(Buffer source, Call call) {
    memory = call.retained(source.type(), length)::array;
    pack(source);
  }

  /** Leaves the packing to {@link #refresh}. */
  void packOnEveryRun(Buffer source, Frame frame) {
    memory = frame::array;
    origin = frame.reservePanels(length);
    changing = source;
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
    final int depth;

    /** The columns, padded to whole panels. A product writes them all, and so spills over in c. */
    final int width;

    private final int offset = length;
    private final int source;
    private final int depthStride;
    private final int columns;
    private final int columnStride;

    private Matrix(int source, int depth, int depthStride, int columns, int columnStride) {
      this.source = source;
      this.depth = depth;
      this.depthStride = depthStride;
      this.columns = columns;
      this.columnStride = columnStride;
      this.width = Frame.roundUp(columns, padding);
    }

    private void pack(Object tensor) {
      kernels.pack(
          tensor, source, depthStride, columnStride, depth, columns, memory.get(), origin + offset);
    }

    /**
     * Computes the columns from {@code first}, the start of a panel, up to {@code end} of c = start
     * + a·this. The operand a is read from its column {@code from} on, and start and c are shifted
     * by {@code to} columns.
     */
    void multiply(
        int first, int end, int rows, Rows a, int from, @Nullable Rows start, Rows c, int to) {
      Object m = c.array();
      kernels.multiply(
          rows,
          depth,
          end - first,
          m,
          a.at(0) + from,
          a.stride,
          memory.get(),
          origin + offset + first * depth,
          start == null ? null : m,
          start == null ? 0 : start.at(0) + to + first,
          start == null ? 0 : start.stride,
          m,
          c.at(0) + to + first,
          c.stride);
    }
  }
}

package ai.rondo.internal.ops.product;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.PanelMemory;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A stack of matrices in a buffer, as one operand of a {@link Product}.
 *
 * @param batch the dimensions of the stack, which is dense, and is broadcast against the other's
 * @param transposed whether each matrix is stored column by column
 */
@SuppressWarnings("ArrayRecordComponent") // A group of arguments, never compared.
record Matrices(Buffer buffer, int[] batch, int rows, int columns, boolean transposed) {
  /** Views a buffer of rank 2 or more, whose last two axes are swapped if it is transposed. */
  static Matrices of(Buffer buffer, boolean transposed) {
    int rank = buffer.rank();
    return new Matrices(
        buffer,
        Arrays.copyOf(buffer.shape(), rank - 2),
        buffer.dim(rank - (transposed ? 1 : 2)),
        buffer.dim(rank - (transposed ? 2 : 1)),
        transposed);
  }

  /** Views a buffer as one matrix. */
  static Matrices single(Buffer buffer, int rows, int columns) {
    return new Matrices(buffer, new int[0], rows, columns, false);
  }

  int count() {
    return Shapes.size(batch);
  }

  /** Packs a run of the columns of one matrix. */
  void pack(
      MatrixKernels<Object> kernels, int index, int first, int width, Object panels, int panelsAt) {
    int rowStride = transposed ? 1 : columns;
    int columnStride = transposed ? rows : 1;
    kernels.pack(
        buffer.array(),
        index * rows * columns + first * columnStride,
        rowStride,
        columnStride,
        rows,
        width,
        panels,
        panelsAt);
  }

  /** Packs every matrix, one after the other, into new memory. */
  private PanelMemory packAll(MatrixKernels<Object> kernels) {
    int length = kernels.packedLength(rows, columns);
    PanelMemory panels =
        PanelMemory.allocate(kernels, buffer.type(), Shapes.dimension((long) count() * length));
    for (int i = 0; i < count(); i++) {
      pack(kernels, i, 0, columns, panels.array(), panels.offset() + i * length);
    }
    return panels;
  }

  /**
   * Packs input 1 of a node at load, and returns the panels. Returns null if it isn't a constant of
   * rank 2 or more, or if it is so narrow that padding would multiply a sizeable weight.
   */
  static @Nullable PanelMemory packConstant(NodeDefinition node, boolean transposed) {
    Tensor constant = node.constant(1);
    if (constant == null || constant.shape().length < 2 || constant.size() == 0) {
      return null;
    }
    MatrixKernels<Object> kernels = node.backend().matrix(constant.type());
    Matrices b = of(Buffer.over(constant), transposed);
    if ((long) b.count() * kernels.packedLength(b.rows, b.columns)
        > 2L * constant.size() + 16_384) {
      return null;
    }
    return node.packed(
        1, transposed ? "transposed panels" : "panels", tensor -> b.packAll(kernels));
  }
}

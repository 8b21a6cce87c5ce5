package ai.rondo.internal.ops.product;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stack of matrices in a buffer, as one operand of a {@link Product}.
 *
 * @param batch the dimensions of the stack, which is dense, and is broadcast against the other's
 * @param transposed whether each matrix is stored column by column
 */
@SuppressWarnings("ArrayRecordComponent") // A group of arguments, never compared.
record Matrices(Buffer buffer, int[] batch, int rows, int columns, boolean transposed) {
  /**
   * Every back end packs a constant B with at least this many columns. So rounding such weights to
   * float16 affects the same weights on all of them.
   */
  private static final int ALWAYS_PACKED = 64;

  /** Views a buffer of rank 2 or more, whose last two axes are swapped if it is transposed. */
  static Matrices of(Buffer buffer, boolean transposed) {
    int rank = buffer.rank();
    int rows = buffer.dim(rank - (transposed ? 1 : 2));
    int columns = buffer.dim(rank - (transposed ? 2 : 1));
    return new Matrices(buffer, Dimensions.batch(buffer.shape()), rows, columns, transposed);
  }

  /** Views a buffer as one matrix. */
  static Matrices single(Buffer buffer, int rows, int columns) {
    return new Matrices(buffer, new int[0], rows, columns, false);
  }

  int count() {
    return Shapes.size(batch);
  }

  int rowStride() {
    return transposed ? 1 : columns;
  }

  int columnStride() {
    return transposed ? rows : 1;
  }

  /** Returns where an element of one matrix lies. */
  int at(int index, int row, int column) {
    return index * rows * columns + row * rowStride() + column * columnStride();
  }

  /** Packs as many columns of one matrix, from the first on, as the target has. */
  void pack(int index, int first, PackedMatrix target) {
    target.pack(buffer.array(), at(index, 0, first), rowStride(), columnStride());
  }

  /** Packs every matrix into new memory. */
  private List<PackedMatrix> packAll(MatrixKernels kernels, WeightFormat format) {
    List<PackedMatrix> packed = new ArrayList<>();
    for (int i = 0; i < count(); i++) {
      packed.add(kernels.constant(format, rows, columns));
      pack(i, 0, packed.get(i));
    }
    return packed;
  }

  /**
   * Packs input 1 of a node at load, and returns its matrices. Returns null if it isn't a constant
   * of rank 2 or more, or if the weight is large and its matrices are so narrow that padding them
   * to whole panels would multiply its size.
   *
   * @param byRows whether A is stored row by row, as a product in integers needs
   */
  static @Nullable List<PackedMatrix> packConstant(
      NodeDefinition node, boolean transposed, boolean byRows) {
    Tensor constant = node.constant(1);
    if (constant == null || constant.shape().length < 2 || constant.size() == 0) {
      return null;
    }
    MatrixKernels kernels = node.backend().matrix(constant.type());
    Matrices b = of(Buffer.over(constant), transposed);
    long bytes = Storage.of(constant.type()).bytes();
    if (b.count() * kernels.footprint(b.rows, b.columns)
        > bytes * (2L * constant.size() + 16_384)) {
      return null;
    }
    WeightFormat chosen =
        node.formatOf(1, transposed ? b.rows : b.columns, byRows ? b.rows : 0, b.columns);
    WeightFormat format =
        chosen.isInteger() || b.columns >= ALWAYS_PACKED
            ? chosen
            : WeightFormat.exactFor(constant.type());
    return node.packed(
        1,
        List.of(transposed, format),
        tensor -> of(Buffer.over(format.values(tensor)), transposed).packAll(kernels, format));
  }
}

package ai.rondo.internal.ops.gradient;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/** C += A·B for C [rows, columns], where one of A and B may be stored transposed. */
final class AddedProduct {
  private final MatrixKernels<Object> kernels;
  private final int rows;
  private final int depth;
  private final int columns;
  private final boolean transposedB;
  private final Buffer packed;
  private final @Nullable Buffer rowsOfA;

  private AddedProduct(
      Call call, Backend backend, int[] work, boolean transposedA, boolean transposedB) {
    ElementType type = call.input(0).type();
    kernels = backend.matrix(type);
    rows = work[1];
    depth = work[2];
    columns = work[3];
    this.transposedB = transposedB;
    packed = call.scratch(type, kernels.packedLength(depth, columns));
    rowsOfA = transposedA ? call.scratch(type, rows, depth) : null;
    call.flops(2L * work[0] * rows * depth * columns);
  }

  /** Prepares A·B, to be run {@code count} times, in the type of the call's first input. */
  static AddedProduct plain(
      Call call, Backend backend, int count, int rows, int depth, int columns) {
    return new AddedProduct(call, backend, new int[] {count, rows, depth, columns}, false, false);
  }

  /** As {@link #plain}, with A stored as [depth, rows]. */
  static AddedProduct ofTransposed(
      Call call, Backend backend, int count, int rows, int depth, int columns) {
    return new AddedProduct(call, backend, new int[] {count, rows, depth, columns}, true, false);
  }

  /** As {@link #plain}, with B stored as [columns, depth]. */
  static AddedProduct byTransposed(
      Call call, Backend backend, int count, int rows, int depth, int columns) {
    return new AddedProduct(call, backend, new int[] {count, rows, depth, columns}, false, true);
  }

  void run(Buffer a, int aAt, Buffer b, int bAt, Buffer c, int cAt) {
    if (rows == 0 || depth == 0 || columns == 0) {
      return;
    }
    kernels.pack(
        b.array(),
        bAt,
        transposedB ? 1 : columns,
        transposedB ? depth : 1,
        depth,
        columns,
        packed.array(),
        0);
    Object left = a.array();
    int leftAt = aAt;
    if (rowsOfA != null) {
      left = rowsOfA.array();
      leftAt = 0;
      transpose(a.array(), aAt, left);
    }
    kernels.multiply(
        rows,
        depth,
        columns,
        left,
        leftAt,
        depth,
        packed.array(),
        0,
        c.array(),
        cAt,
        columns,
        c.array(),
        cAt,
        columns);
  }

  private void transpose(Object from, int at, Object to) {
    for (int row = 0; row < rows; row++) {
      for (int k = 0; k < depth; k++) {
        Storage.set(to, row * depth + k, Storage.get(from, at + k * rows + row));
      }
    }
  }
}

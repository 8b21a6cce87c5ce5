package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.tensor.Shapes;

/** The packed layout of the types without a tuned path: each column is a panel. */
abstract class ColumnPanels<A> implements MatrixKernels<A> {
  @Override
  public final int panelWidth() {
    return 1;
  }

  @Override
  public final int packedLength(int depth, int columns) {
    return Shapes.dimension((long) depth * columns);
  }

  @Override
  public final void pack(
      A b,
      int offset,
      int depthStride,
      int columnStride,
      int depth,
      int columns,
      A packed,
      int packedOffset) {
    for (int j = 0; j < columns; j++) {
      Runs.copy(
          b, offset + j * columnStride, depthStride, packed, packedOffset + j * depth, 1, depth);
    }
  }
}

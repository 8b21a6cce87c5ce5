package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.operator.Buffer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A tensor [D, rows, columns] as matrices ready for products: one per direction and run of rows.
 */
final class PackedWeights implements Projection.Source {
  private final int parts;
  private final PackedMatrix[] matrices;
  private final boolean forward;
  private @Nullable Buffer changing;

  /** Makes the matrices, each from its depth and columns, and leaves them to be packed. */
  PackedWeights(
      int[] shape,
      int[] partRows,
      Weights.Pass pass,
      BiFunction<Integer, Integer, PackedMatrix> allocate) {
    parts = partRows.length;
    forward = pass == Weights.Pass.FORWARD;
    matrices = new PackedMatrix[shape[0] * parts];
    for (int i = 0; i < matrices.length; i++) {
      int rows = partRows[i % parts];
      matrices[i] = forward ? allocate.apply(shape[2], rows) : allocate.apply(rows, shape[2]);
    }
  }

  /** Packs the weights now. */
  PackedWeights pack(Buffer source) {
    int columns = source.dim(2);
    int at = 0;
    for (PackedMatrix matrix : matrices) {
      matrix.pack(source.array(), at, forward ? 1 : columns, forward ? columns : 1);
      at += matrix.depth() * matrix.columns();
    }
    return this;
  }

  /** Leaves the packing to {@link #refresh}. */
  PackedWeights packOnEveryRun(Buffer source) {
    changing = source;
    return this;
  }

  /** Packs the weights of this run, if they can differ from the last one's. */
  @Override
  public void refresh() {
    if (changing != null) {
      pack(changing);
    }
  }

  @Override
  public int parts() {
    return parts;
  }

  @Override
  public Projection projection(Track track, int part, boolean everyStep) {
    return new FloatProjection(track, matrix(track.direction, part), everyStep);
  }

  PackedMatrix matrix(int direction, int part) {
    return matrices[direction * parts + part];
  }
}

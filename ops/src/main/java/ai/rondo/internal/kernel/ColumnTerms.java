package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Shapes;
import org.jspecify.annotations.Nullable;

/** What each column of a quantised product has besides its bytes: a zero point, a scale, a bias. */
public final class ColumnTerms {
  /** The zero points, as the matrix stores bytes, and then the scales; each padded to panels. */
  private final float[] floats;

  private final int @Nullable [] biases;
  private final int padded;

  /** The floats and then the biases, if the back end keeps them off the heap. */
  private final @Nullable Region region;

  /** Makes room for the terms of so many columns, with or without integer biases. */
  public ColumnTerms(IntegerKernels kernels, int columns, boolean biased) {
    padded = Shapes.dimension(ByteMatrix.padded(columns, kernels.columnUnit()));
    floats = new float[Shapes.dimension(2L * padded)];
    biases = biased ? new int[padded] : null;
    region = kernels.constantRoom(Shapes.dimension(3L * padded));
  }

  /** Hands the terms to the back end. Call it after changing any. */
  public void publish() {
    if (region != null) {
      region.write(0, floats, 0, floats.length);
      if (biases != null) {
        region.write(floats.length, biases, 0, padded);
      }
    }
  }

  public @Nullable Region region() {
    return region;
  }

  /** Sets the zero point and scale of a column whose elements were signed or not. */
  public void set(int column, boolean signed, int zero, float scale) {
    floats[column] = signed ? zero + 128 : zero;
    floats[padded + column] = scale;
  }

  /** Returns what is added to each column's integer sums, for the caller to fill. */
  public int @Nullable [] biases() {
    return biases;
  }

  /** Returns the zero points from index 0 on, and the scales from {@link #scalesAt} on. */
  public float[] floats() {
    return floats;
  }

  public int scalesAt() {
    return padded;
  }
}

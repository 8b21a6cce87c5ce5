package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Tiles.PANEL;

import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Rehearsal;
import ai.rondo.internal.kernel.Scratch;

/**
 * The rehearsal of each family of vector kernels. A new kernel gets a line in its family's trial.
 */
final class Rehearsals {
  /** The length of a trial's run, which is whole vectors of any width. */
  private static final int N = 256;

  private static final Rehearsal ONE_ROW = new Products(1);
  private static final Rehearsal TWO_ROWS = new Products(2);
  private static final Rehearsal FOUR_ROWS = new Products(4);

  /** With these heights, every tile of every vector width is used. */
  private static final Rehearsal MORE_ROWS = new Products(16, 13, 1, 2);

  static final Rehearsal EXPONENTIALS =
      new Rehearsal(2) {
        @Override
        protected Runnable trial() {
          float[] x = samples(N);
          float[] y = new float[N];
          return () -> {
            for (VectorExponential function : VectorExponential.values()) {
              function.apply(x, 0, y, 0, N);
            }
          };
        }
      };

  static final Rehearsal GATES =
      new Rehearsal(1) {
        @Override
        protected Runnable trial() {
          GateKernel<float[]> gates = new VectorGateKernel();
          float[] x = samples(2 * N);
          return () -> {
            gates.product(x, N, 0, 0, N);
            gates.sumOfProducts(x, N, 0, 0, 0, 0, N);
            gates.blend(x, N, 0, 0, 0, N);
            gates.timesSlope(x, N, 0, 0, 0, 0, N);
          };
        }
      };

  static final Rehearsal ARRAYS =
      new Rehearsal(0) {
        @Override
        protected Runnable trial() {
          VectorArrayKernels arrays = new VectorArrayKernels();

          float[] x = samples(N);
          float[] y = new float[N];
          return () -> {
            arrays.add(x, 0, x, 0, y, 0, N);
            arrays.subtract(x, 0, x, 0, y, 0, N);
            arrays.multiply(x, 0, x, 0, y, 0, N);
            arrays.divide(x, 0, x, 0, y, 0, N);
            arrays.rectify(x, 0, x, 0, y, 0, N);
            arrays.maximum(x, 0, x, 0, y, 0, N);
            arrays.minimum(x, 0, x, 0, y, 0, N);
            arrays.horner(1, 1, x, 0, x, 0, y, 0, N);
            arrays.addScaled(2, x, 0, x, 0, y, 0, N);
            arrays.affine(2, 1, x, 0, y, 0, N);
            arrays.divideBy(2, x, 0, y, 0, N);
            arrays.leak(2, x, 0, y, 0, N);
            arrays.clamp(1, 2, x, 0, y, 0, N);
            arrays.abs(x, 0, y, 0, N);
            arrays.flush(x, 0, y, 0, N);
            arrays.hardSwish(x, 0, y, 0, N);
            arrays.sqrt(x, 0, y, 0, N);
            arrays.reciprocal(x, 0, y, 0, N);
          };
        }
      };

  private Rehearsals() {}

  /**
   * Returns the rehearsal for a product of so many rows. Tall tiles take much longer to compile,
   * and a model that steps one row should not wait for them.
   */
  static Rehearsal ofProducts(int rows) {
    return rows > 4 ? MORE_ROWS : rows > 2 ? FOUR_ROWS : rows == 2 ? TWO_ROWS : ONE_ROW;
  }

  private static final class Products extends Rehearsal {
    private static final int DEPTH = 128;

    /** Strips of four panels, of two and of one. */
    private static final int COLUMNS = 7 * PANEL;

    private final int[] heights;

    /** Takes the rows of the trial's products, the tallest first. */
    Products(int... heights) {
      super(3);
      this.heights = heights;
    }

    @Override
    protected Runnable trial() {
      Scratch scratch =
          (type, length) -> {
            float[] array = new float[length];
            return () -> array;
          };
      PackedMatrix b = new VectorMatrixKernels().temporary(DEPTH, COLUMNS, scratch);
      Multiplier multiplier = new VectorMultiplier(heights[0], scratch);
      float[] a = new float[heights[0] * DEPTH];
      float[] c = new float[heights[0] * COLUMNS];
      return () -> {
        for (int rows : heights) {
          multiplier.left(a, 0, DEPTH).result(c, 0, COLUMNS).multiply(rows, b);
        }
      };
    }
  }
}

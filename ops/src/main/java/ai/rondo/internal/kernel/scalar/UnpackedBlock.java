package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.Runs;

/**
 * A block of B with each row in an array of its own. The compiler vectorises a plain loop only if
 * all its arrays share one index, so a product of several rows repays copying B into this form.
 */
final class UnpackedBlock {
  static final int DEPTH = 32;
  static final int WIDTH = 512;

  private final float[][] rows = new float[DEPTH][WIDTH];
  private final float[] sums = new float[WIDTH];
  private int depth;
  private int width;

  /** Takes a block out of panels that are {@code next} floats apart. */
  void unpack(int newDepth, int newWidth, float[] packed, int at, int next) {
    depth = newDepth;
    width = newWidth;
    int panel = FloatMatrixKernels.PANEL;
    for (int j = 0; j < width; j += panel, at += next) {
      for (int k = 0; k < depth; k++) {
        System.arraycopy(packed, at + k * panel, rows[k], j, panel);
      }
    }
  }

  /** Adds the product of a row of A and this block to a row of C. */
  void addProduct(float[] a, int aAt, float[] c, int cAt) {
    System.arraycopy(c, cAt, sums, 0, width);
    int k = 0;
    for (; k + 4 <= depth; k += 4) {
      addFour(a, aAt + k, rows[k], rows[k + 1], rows[k + 2], rows[k + 3], sums, width);
    }
    for (; k < depth; k++) {
      Runs.addScaled(a[aAt + k], rows[k], 0, sums, 0, 1, width);
    }
    System.arraycopy(sums, 0, c, cAt, width);
  }

  private static void addFour(
      float[] a, int aAt, float[] b0, float[] b1, float[] b2, float[] b3, float[] sums, int width) {
    float a0 = a[aAt];
    float a1 = a[aAt + 1];
    float a2 = a[aAt + 2];
    float a3 = a[aAt + 3];
    for (int j = 0; j < width; j++) {
      sums[j] = sums[j] + a0 * b0[j] + a1 * b1[j] + a2 * b2[j] + a3 * b3[j];
    }
  }
}

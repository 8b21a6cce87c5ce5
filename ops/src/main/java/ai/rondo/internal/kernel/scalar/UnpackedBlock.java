package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A block of B with each row in an array of its own. The compiler vectorises a plain loop only if
 * all its arrays share one index, so for a product of several rows it is worth copying B into this
 * form.
 */
final class UnpackedBlock {
  static final int DEPTH = 32;
  static final int WIDTH = 512;

  /** The block's rows, and then one for the sums. */
  private final List<Supplier<Object>> rows = new ArrayList<>();

  private int depth;
  private int width;

  UnpackedBlock(Scratch scratch) {
    for (int k = 0; k <= DEPTH; k++) {
      rows.add(scratch.array(ElementType.FLOAT, WIDTH));
    }
  }

  /** Takes a block out of the panels. */
  void unpack(int newDepth, int newWidth, PackedMatrix b, int at) {
    depth = newDepth;
    width = newWidth;
    int panel = FloatMatrixKernels.PANEL;
    float[] packed = (float[]) b.array();
    for (int k = 0; k < depth; k++) {
      float[] row = row(k);
      for (int j = 0, from = at + k * panel; j < width; j += panel, from += b.panelLength()) {
        System.arraycopy(packed, from, row, j, panel);
      }
    }
  }

  /** Adds the product of a row of A, whose elements are a step apart, and this block to a row. */
  void addProduct(float[] a, int aAt, int step, float[] c, int cAt) {
    float[] sums = row(DEPTH);
    System.arraycopy(c, cAt, sums, 0, width);
    int k = 0;
    for (; k + 4 <= depth; k += 4) {
      addFour(a, aAt + k * step, step, k, sums);
    }
    for (; k < depth; k++) {
      float factor = a[aAt + k * step];
      float[] terms = row(k);
      for (int j = 0; j < width; j++) {
        sums[j] += factor * terms[j];
      }
    }
    System.arraycopy(sums, 0, c, cAt, width);
  }

  private void addFour(float[] a, int aAt, int step, int k, float[] sums) {
    float a0 = a[aAt];
    float a1 = a[aAt + step];
    float a2 = a[aAt + 2 * step];
    float a3 = a[aAt + 3 * step];
    float[] b0 = row(k);
    float[] b1 = row(k + 1);
    float[] b2 = row(k + 2);
    float[] b3 = row(k + 3);
    for (int j = 0; j < width; j++) {
      sums[j] = sums[j] + a0 * b0[j] + a1 * b1[j] + a2 * b2[j] + a3 * b3[j];
    }
  }

  private float[] row(int k) {
    return (float[]) rows.get(k).get();
  }
}

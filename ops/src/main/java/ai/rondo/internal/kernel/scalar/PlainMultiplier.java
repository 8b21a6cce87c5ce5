package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;

/**
 * The float product in plain loops, which keep eight sums in registers along a panel. The scalar
 * kernels use it for thin products, and the vector kernels until their tiles are compiled.
 */
public abstract class PlainMultiplier extends Multiplier {
  private static final int TOGETHER = 8;

  /**
   * Returns the columns in a panel of B. This is a method so that the compiler sees a constant:
   * with a field, the loops take a third longer.
   */
  protected abstract int panel();

  /** Returns whether a multiply-add is rounded once, and not twice. */
  protected abstract boolean isFused();

  @Override
  protected void compute(PackedMatrix b, int index) {
    copyStart();
    addColumns(b, index, 0);
  }

  /** Adds A·B to the columns of C from the given one on. */
  final void addColumns(PackedMatrix b, int index, int first) {
    int panel = panel();
    float[] panels = (float[]) b.array();
    float[] sums = (float[]) c;
    for (int j = first, width; j < columns; j += width) {
      width = columns - j >= TOGETHER && panel >= TOGETHER ? TOGETHER : 1;
      int bAt = b.origin() + index + j / panel * b.panelLength() + j % panel;
      for (int i = 0; i < rows; i++) {
        if (width == TOGETHER) {
          addEight(aAt + i * aRowStride, panels, bAt, sums, cAt + i * cStride + j);
        } else {
          addOne(aAt + i * aRowStride, panels, bAt, sums, cAt + i * cStride + j);
        }
      }
    }
  }

  private void addEight(int leftAt, float[] b, int bAt, float[] sums, int at) {
    int panel = panel();
    boolean fused = isFused();
    float[] left = (float[]) a;
    float c0 = sums[at];
    float c1 = sums[at + 1];
    float c2 = sums[at + 2];
    float c3 = sums[at + 3];
    float c4 = sums[at + 4];
    float c5 = sums[at + 5];
    float c6 = sums[at + 6];
    float c7 = sums[at + 7];
    // Each index is written out, since a shared one makes the compiled loop a twentieth slower.
    for (int k = 0; k < depth; k++, leftAt += aDepthStride) {
      float x = left[leftAt];
      c0 = multiplyAdd(fused, x, b[bAt + k * panel], c0);
      c1 = multiplyAdd(fused, x, b[bAt + k * panel + 1], c1);
      c2 = multiplyAdd(fused, x, b[bAt + k * panel + 2], c2);
      c3 = multiplyAdd(fused, x, b[bAt + k * panel + 3], c3);
      c4 = multiplyAdd(fused, x, b[bAt + k * panel + 4], c4);
      c5 = multiplyAdd(fused, x, b[bAt + k * panel + 5], c5);
      c6 = multiplyAdd(fused, x, b[bAt + k * panel + 6], c6);
      c7 = multiplyAdd(fused, x, b[bAt + k * panel + 7], c7);
    }
    sums[at] = c0;
    sums[at + 1] = c1;
    sums[at + 2] = c2;
    sums[at + 3] = c3;
    sums[at + 4] = c4;
    sums[at + 5] = c5;
    sums[at + 6] = c6;
    sums[at + 7] = c7;
  }

  private void addOne(int leftAt, float[] b, int bAt, float[] sums, int at) {
    int panel = panel();
    boolean fused = isFused();
    float[] left = (float[]) a;
    float sum = sums[at];
    for (int k = 0; k < depth; k++) {
      sum = multiplyAdd(fused, left[leftAt + k * aDepthStride], b[bAt + k * panel], sum);
    }
    sums[at] = sum;
  }

  private static float multiplyAdd(boolean fused, float x, float y, float sum) {
    return fused ? Math.fma(x, y, sum) : sum + x * y;
  }
}

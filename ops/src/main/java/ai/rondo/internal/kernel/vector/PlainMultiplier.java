package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Tiles.PANEL;

import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.Panels;

/** The product of the vector kernels, bit for bit, in plain loops that are quick from the start. */
class PlainMultiplier extends Multiplier {
  private static final int TOGETHER = 8;

  @Override
  protected void compute(Panels b, int index) {
    copyStart();
    float[] panels = (float[]) b.array();
    float[] sums = (float[]) c;
    for (int j = 0, width; j < columns; j += width) {
      width = columns - j >= TOGETHER && PANEL >= TOGETHER ? TOGETHER : 1;
      int bAt = b.origin() + index + j / PANEL * b.panelLength() + j % PANEL;
      for (int i = 0; i < rows; i++) {
        if (width == TOGETHER) {
          addEight(aAt + i * aRowStride, panels, bAt, sums, cAt + i * cStride + j);
        } else {
          addOne(aAt + i * aRowStride, panels, bAt, sums, cAt + i * cStride + j);
        }
      }
    }
    rectifyResult();
  }

  private void addEight(int leftAt, float[] b, int bAt, float[] sums, int at) {
    float[] left = (float[]) a;
    float c0 = sums[at];
    float c1 = sums[at + 1];
    float c2 = sums[at + 2];
    float c3 = sums[at + 3];
    float c4 = sums[at + 4];
    float c5 = sums[at + 5];
    float c6 = sums[at + 6];
    float c7 = sums[at + 7];
    for (int k = bAt, end = bAt + depth * PANEL; k < end; k += PANEL, leftAt += aDepthStride) {
      float x = left[leftAt];
      c0 = Math.fma(x, b[k], c0);
      c1 = Math.fma(x, b[k + 1], c1);
      c2 = Math.fma(x, b[k + 2], c2);
      c3 = Math.fma(x, b[k + 3], c3);
      c4 = Math.fma(x, b[k + 4], c4);
      c5 = Math.fma(x, b[k + 5], c5);
      c6 = Math.fma(x, b[k + 6], c6);
      c7 = Math.fma(x, b[k + 7], c7);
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
    float[] left = (float[]) a;
    float sum = sums[at];
    for (int k = 0; k < depth; k++) {
      sum = Math.fma(left[leftAt + k * aDepthStride], b[bAt + k * PANEL], sum);
    }
    sums[at] = sum;
  }
}

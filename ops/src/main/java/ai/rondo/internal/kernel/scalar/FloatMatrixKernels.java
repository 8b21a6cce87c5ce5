package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PanelKernels;
import ai.rondo.internal.kernel.Panels;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * The float product without the Vector API. A large one runs in loops that the compiler vectorises
 * by itself; a thin one keeps eight sums in registers along a panel.
 */
final class FloatMatrixKernels extends PanelKernels {
  static final int PANEL = 8;

  private static final int LEAST_BLOCK_ROWS = 4;
  private static final int LEAST_BLOCK_COLUMNS = 96;

  FloatMatrixKernels() {
    super(ElementType.FLOAT, PANEL);
  }

  @Override
  public Multiplier multiplier(int rows, int columns, Scratch scratch) {
    return new Floats(isLarge(rows, columns) ? new UnpackedBlock(scratch) : null);
  }

  private static boolean isLarge(int rows, int columns) {
    return rows >= LEAST_BLOCK_ROWS && columns >= LEAST_BLOCK_COLUMNS;
  }

  private static final class Floats extends Multiplier {
    private final @Nullable UnpackedBlock block;

    Floats(@Nullable UnpackedBlock block) {
      this.block = block;
    }

    @Override
    protected void compute(Panels b, int index) {
      copyStart();
      float[] panels = (float[]) b.array();
      float[] sums = (float[]) c;
      for (int j = 0, width; j < columns; j += width) {
        int bAt = b.origin() + index + j / PANEL * b.panelLength();
        if (block != null && isLarge(rows, columns - j)) {
          width = Math.min(UnpackedBlock.WIDTH, columns - j);
          addBlocks(block, b, bAt, j, width);
          continue;
        }
        width = Math.min(PANEL, columns - j);
        for (int i = 0; i < rows; i++) {
          if (width == PANEL) {
            addPanel(aAt + i * aRowStride, panels, bAt, sums, cAt + i * cStride + j);
          } else {
            addEdge(width, aAt + i * aRowStride, panels, bAt, sums, cAt + i * cStride + j);
          }
        }
      }
      rectifyResult();
    }

    private void addBlocks(UnpackedBlock unpacked, Panels b, int bAt, int column, int width) {
      for (int k = 0; k < depth; k += UnpackedBlock.DEPTH) {
        unpacked.unpack(Math.min(UnpackedBlock.DEPTH, depth - k), width, b, bAt + k * PANEL);
        for (int i = 0; i < rows; i++) {
          unpacked.addProduct(
              (float[]) a,
              aAt + i * aRowStride + k * aDepthStride,
              aDepthStride,
              (float[]) c,
              cAt + i * cStride + column);
        }
      }
    }

    private void addPanel(int leftAt, float[] b, int bAt, float[] sums, int at) {
      float[] left = (float[]) a;
      float c0 = sums[at];
      float c1 = sums[at + 1];
      float c2 = sums[at + 2];
      float c3 = sums[at + 3];
      float c4 = sums[at + 4];
      float c5 = sums[at + 5];
      float c6 = sums[at + 6];
      float c7 = sums[at + 7];
      for (int k = 0; k < depth; k++, leftAt += aDepthStride) {
        float x = left[leftAt];
        c0 += x * b[bAt + k * PANEL];
        c1 += x * b[bAt + k * PANEL + 1];
        c2 += x * b[bAt + k * PANEL + 2];
        c3 += x * b[bAt + k * PANEL + 3];
        c4 += x * b[bAt + k * PANEL + 4];
        c5 += x * b[bAt + k * PANEL + 5];
        c6 += x * b[bAt + k * PANEL + 6];
        c7 += x * b[bAt + k * PANEL + 7];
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

    private void addEdge(int width, int leftAt, float[] b, int bAt, float[] sums, int at) {
      float[] left = (float[]) a;
      for (int j = 0; j < width; j++) {
        float sum = sums[at + j];
        for (int k = 0; k < depth; k++) {
          sum += left[leftAt + k * aDepthStride] * b[bAt + k * PANEL + j];
        }
        sums[at + j] = sum;
      }
    }
  }
}

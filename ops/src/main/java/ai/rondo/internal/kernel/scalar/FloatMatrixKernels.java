package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * The float product without the Vector API. A large one runs in loops that the compiler vectorises
 * by itself; a thin one keeps eight sums in registers along a panel.
 */
final class FloatMatrixKernels extends MatrixKernels {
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

  private static final class Floats extends PlainMultiplier {
    private final @Nullable UnpackedBlock block;

    Floats(@Nullable UnpackedBlock block) {
      this.block = block;
    }

    @Override
    protected int panel() {
      return PANEL;
    }

    @Override
    protected boolean isFused() {
      return false;
    }

    @Override
    protected void compute(PackedMatrix b, int index) {
      copyStart();
      int j = 0;
      for (; block != null && isLarge(rows, columns - j); j += UnpackedBlock.WIDTH) {
        int bAt = b.origin() + index + j / PANEL * b.panelLength();
        addBlocks(block, b, bAt, j, Math.min(UnpackedBlock.WIDTH, columns - j));
      }
      addColumns(b, index, j);
    }

    private void addBlocks(UnpackedBlock unpacked, PackedMatrix b, int bAt, int column, int width) {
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
  }
}

package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Room;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;

/** The native float product, with panels two vectors wide. It needs no working memory. */
final class NativeMatrixKernels extends MatrixKernels {
  private final Pages pages;

  NativeMatrixKernels(int lanes, Pages pages) {
    super(ElementType.FLOAT, 2 * lanes);
    this.pages = pages;
  }

  @Override
  public PackedMatrix constant(ElementType values, int depth, int columns) {
    return values == ElementType.FLOAT16
        ? new NativePanels(lasting(length(depth, columns) / 2), width, depth, columns, true)
        : super.constant(values, depth, columns);
  }

  @Override
  public Multiplier multiplier(int rows, int columns, Scratch scratch) {
    return new NativeMultiplier();
  }

  @Override
  public int wholeColumns() {
    return width / 2;
  }

  @Override
  public int lead() {
    return 0;
  }

  @Override
  protected Room lasting(int length) {
    Region region = NativeRegion.constant(pages, length);
    return new Room(() -> region, 0);
  }

  @Override
  protected PackedMatrix panels(Room room, int depth, int columns) {
    return new NativePanels(room, width, depth, columns, false);
  }
}

package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Room;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.tensor.ElementType;

/** The native product, with panels two vectors wide. It needs no working memory. */
final class NativeMatrixKernels extends MatrixKernels {
  // Rounding a row of A, and scaling a row of C, must cost less than the narrower product saves.
  // These sizes gain a tenth with dot products. Without them it takes twice the columns, and four
  // times the weights.
  private static final int LEAST_DEPTH = 24;
  private static final int LEAST_COLUMNS = 32;
  private static final int LEAST_WEIGHTS = 4096;

  private final Library library;
  private final Pages pages;

  NativeMatrixKernels(Library library, Pages pages) {
    super(ElementType.FLOAT, 2 * library.width());
    this.library = library;
    this.pages = pages;
  }

  @Override
  public boolean gainsBy(WeightFormat format, int depth, int columns) {
    int share = library.hasDotProducts() ? 1 : 2;
    return library.multipliesIn(format)
        && (share == 1 || format == WeightFormat.INT16)
        && depth >= LEAST_DEPTH
        && columns >= share * LEAST_COLUMNS
        && (long) depth * columns >= (long) share * share * LEAST_WEIGHTS;
  }

  @Override
  public PackedMatrix constant(WeightFormat format, int depth, int columns) {
    if (format.isInteger() && !library.multipliesIn(format)) {
      throw new IllegalArgumentException(library.variant() + " has no product in " + format);
    }
    int length = length(depth, columns);
    Room room = lasting(format == WeightFormat.FLOAT16 ? length / 2 : length);
    return format.isInteger()
        ? new RoundedPanels(room, width, depth, columns, format)
        : new NativePanels(room, width, depth, columns, format);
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
    return new NativePanels(room, width, depth, columns, WeightFormat.FLOAT32);
  }
}

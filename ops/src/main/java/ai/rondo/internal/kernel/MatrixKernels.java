package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/**
 * The matrix product of one back end and one kind of array. It packs B into panels of one width.
 *
 * <p>Each element is summed in the order of the depth, whatever the number of rows or columns in
 * the call, so splitting a product changes no bit of it.
 */
public abstract class MatrixKernels {
  protected final ElementType type;
  protected final int width;

  protected MatrixKernels(ElementType type, int width) {
    this.type = type;
    this.width = width;
  }

  /**
   * Returns the number of columns that are computed together: a power of two, at most 32. A range
   * of columns starts at a multiple of it, and is quickest if it also ends at one.
   */
  public final int columnUnit() {
    return width;
  }

  /** Returns the columns of the narrowest tile. A product of a multiple of them has no tail. */
  public int wholeColumns() {
    return width;
  }

  /** Returns the bytes that a packed matrix takes in float, at most. Integers add half as much. */
  public final long footprint(int depth, int columns) {
    return ((long) length(depth, columns) + Room.LINE) * Storage.of(type).bytes();
  }

  /** Returns whether a product of this size is quicker in an integer format, for any rows. */
  public boolean gainsBy(WeightFormat format, int depth, int columns) {
    return false;
  }

  /**
   * Returns a matrix with memory of its own, for weights that are packed once.
   *
   * @param format a float format that holds the values, or one that these kernels {@linkplain
   *     #gainsBy gain by}
   */
  public PackedMatrix constant(WeightFormat format, int depth, int columns) {
    return panels(lasting(length(depth, columns)), depth, columns);
  }

  /** Returns a matrix in a step's working memory. */
  public final PackedMatrix temporary(int depth, int columns, Scratch scratch) {
    return panels(scratch.room(type, length(depth, columns), lead()), depth, columns);
  }

  /**
   * Returns a multiplier for one thread. It takes products of any size, and has the working memory
   * to be quickest up to so many rows and columns.
   */
  public abstract Multiplier multiplier(int rows, int columns, Scratch scratch);

  /** Lays a matrix out in its room. A back end may bring its own way of filling it. */
  protected PackedMatrix panels(Room room, int depth, int columns) {
    return new PackedMatrix(room, width, depth, columns);
  }

  /** Returns how many elements to skip in fresh memory, so that panels may start on cache lines. */
  public int lead() {
    return Room.LEAD;
  }

  /** Returns memory that no workspace owns. */
  protected Room lasting(int length) {
    Object array = Storage.of(type).allocate(Shapes.dimension((long) length + Room.LEAD));
    return new Room(() -> array, Room.LEAD);
  }

  /** Returns the elements of a packed matrix. */
  protected final int length(int depth, int columns) {
    return Shapes.dimension((columns + width - 1L) / width * width * depth);
  }
}

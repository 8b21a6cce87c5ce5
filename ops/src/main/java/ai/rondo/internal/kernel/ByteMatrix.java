package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * The right-hand side B [depth, columns] of a quantised product, at one byte an element. Once
 * packed, any number of threads may multiply by it.
 *
 * <p>The layout is for back ends alone. Elements are unsigned: a signed one is stored with 128
 * added, as its zero point is in {@link ColumnTerms}. The columns are cut into panels of the back
 * end's unit, and the depth into quads, both padded with zeros. A panel holds quad after quad, and
 * in each the four bytes of a column lie together, which is what dot-product instructions take.
 */
public final class ByteMatrix {
  /** The elements of a column that lie together. */
  public static final int QUAD = 4;

  /** Where the first panel starts: on a cache line, if the array does. */
  public static final int ORIGIN = Room.LEAD * Float.BYTES;

  private final int depth;
  private final int columns;
  private final int width;
  private final int[] sums;
  private final int length;

  /** The sums and then the panels, if the back end keeps them off the heap. */
  private final @Nullable Region region;

  private byte[] bytes = {};

  /** Makes a matrix for a back end, to be packed. */
  public ByteMatrix(IntegerKernels kernels, int depth, int columns) {
    this.depth = depth;
    this.columns = columns;
    this.width = kernels.columnUnit();
    sums = new int[Shapes.dimension(2 * padded(columns, width))];
    length = Shapes.dimension(ORIGIN + paddedColumns() * padded(depth, QUAD));
    region = kernels.constantRoom(Shapes.dimension((long) sums.length + (length - ORIGIN) / QUAD));
  }

  /** Returns the bytes that such a matrix takes. */
  public static long footprint(IntegerKernels kernels, int depth, int columns) {
    return ORIGIN
        + padded(columns, kernels.columnUnit()) * (padded(depth, QUAD) + 2 * Integer.BYTES);
  }

  static long padded(int count, int unit) {
    return (count + unit - 1L) / unit * unit;
  }

  /** Sets every element (k, j) to {@code source[at + k * depthStride + j * columnStride]}. */
  public ByteMatrix pack(byte[] source, boolean signed, int at, int depthStride, int columnStride) {
    int flip = signed ? 0x80 : 0;
    bytes = bytes.length == length ? bytes : new byte[length];
    for (int j = 0; j < columns; j++) {
      int sum = 0;
      int pairs = 0;
      int previous = 0;
      int first = indexOf(0, j);
      for (int k = 0; k < depth; k++) {
        int element = (source[at + k * depthStride + j * columnStride] ^ flip) & 0xFF;
        bytes[first + (k & -QUAD) * width + (k & (QUAD - 1))] = (byte) element;
        sum += element;
        pairs += (k & 1) * previous * element;
        previous = element;
      }
      sums[j] = sum;
      sums[paddedColumns() + j] = pairs;
    }
    if (region != null) {
      region.write(0, sums, 0, sums.length);
      region.write(sums.length, bytes, ORIGIN, length - ORIGIN);
      bytes = new byte[0];
    }
    return this;
  }

  public @Nullable Region region() {
    return region;
  }

  public int depth() {
    return depth;
  }

  public int columns() {
    return columns;
  }

  /** Returns the columns of a panel. */
  public int width() {
    return width;
  }

  public byte[] bytes() {
    return bytes;
  }

  /** Returns the columns of whole panels. */
  public int paddedColumns() {
    return sums.length / 2;
  }

  /** Returns the sum of each padded column, and then each one's b₀b₁ + b₂b₃ + …. */
  public int[] sums() {
    return sums;
  }

  /** Returns where an element lies in {@link #bytes}. */
  public int indexOf(int k, int j) {
    int lane = j & (width - 1);
    return ORIGIN
        + (j - lane) * ((depth + QUAD - 1) & -QUAD)
        + (k & -QUAD) * width
        + lane * QUAD
        + (k & (QUAD - 1));
  }
}

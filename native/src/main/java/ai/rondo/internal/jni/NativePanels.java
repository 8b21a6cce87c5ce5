package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Room;
import ai.rondo.internal.kernel.WeightFormat;

/** Panels that pack.c fills. Those of float16 values hold two in the room of each float. */
sealed class NativePanels extends PackedMatrix permits RoundedPanels {
  /** The most rows, and the most columns, that one command packs. */
  private static final int BLOCK = 256;

  final WeightFormat format;

  NativePanels(Room room, int width, int depth, int columns, WeightFormat format) {
    super(room, width, depth, columns);
    this.format = format;
  }

  /** Returns the rows at whose multiples a product may be cut without changing a bit. */
  int band() {
    return 1;
  }

  /**
   * Writes the C structure of the panels from a row and a column on, after checking all of them.
   */
  @SuppressWarnings("EnumOrdinal") // The C has the same enum, and is built with this class.
  final Tape writeTo(Tape tape, int row, int column) {
    int shift = format == WeightFormat.FLOAT16 ? 1 : 0;
    int index = indexOf(row, column);
    long elements = (long) paddedColumns() * depth();
    tape.run(array(), origin() + (index >> shift), (elements - index) >> shift)
        .put(panelLength())
        .put(format.ordinal());
    return writeIntegers(tape, row, column);
  }

  /** Writes the C structure of no panels. */
  static Tape writeNone(Tape tape) {
    return writeNoIntegers(tape.run(null, 0, 0).put(0).put(0));
  }

  /** Writes the part of the structure that only the integer formats use. */
  Tape writeIntegers(Tape tape, int row, int column) {
    return writeNoIntegers(tape);
  }

  private static Tape writeNoIntegers(Tape tape) {
    return tape.put(0).put(0).run(null, 0, 0).put(0).run(null, 0, 0).put(0).run(null, 0, 0);
  }

  @Override
  public void pack(Object source, int at, int depthStride, int columnStride) {
    for (int k = 0; k < depth(); k += BLOCK) {
      for (int j = 0; j < columns(); j += BLOCK) {
        long from = at + (long) k * depthStride + (long) j * columnStride;
        if (source instanceof float[] floats) {
          packFromHeap(k, j, floats, Math.toIntExact(from), depthStride, columnStride);
        } else {
          pack(k, j, source, from, depthStride, columnStride);
        }
      }
    }
  }

  private void pack(int k, int j, Object source, long at, int depthStride, int columnStride) {
    int rows = Math.min(BLOCK, depth() - k);
    int columns = Math.min(BLOCK, columns() - j);
    Tape tape = NativeRegion.begin(array(), Tape.Kind.PACK).put(rows).put(columns);
    tape.matrix(source, at, rows, depthStride, columns, columnStride)
        .put(depthStride)
        .put(columnStride);
    writeTo(tape, k, j).end((long) Tape.ELEMENT_WORK * rows * columns);
  }

  /** Takes a block of constant weights through a page, a contiguous line at a time. */
  private void packFromHeap(
      int k, int j, float[] source, int at, int depthStride, int columnStride) {
    boolean byRows = columnStride == 1;
    if (!byRows && depthStride != 1) {
      throw new IllegalArgumentException("the weights lie neither by rows nor by columns");
    }
    int lines = Math.min(BLOCK, byRows ? depth() - k : columns() - j);
    int length = Math.min(BLOCK, byRows ? columns() - j : depth() - k);
    int stride = byRows ? depthStride : columnStride;
    NativeRegion target = (NativeRegion) array();
    Page page = target.pages.take(Float.BYTES * BLOCK * BLOCK);
    for (int line = 0, step = stride == length ? lines : 1; line < lines; line += step) {
      page.floats.put(line * length, source, at + line * stride, step * length);
    }
    pack(
        k,
        j,
        new NativeRegion(target.pages, page, lines * length, null),
        0,
        byRows ? length : 1,
        byRows ? 1 : length);
    target.settled();
    target.pages.give(page);
  }
}

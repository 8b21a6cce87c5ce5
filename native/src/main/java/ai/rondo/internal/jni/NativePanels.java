package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Room;

/** Panels that pack.c fills. Those of float16 values hold two in the room of each float. */
final class NativePanels extends PackedMatrix {
  /** The most rows, and the most columns, that one command packs. */
  private static final int BLOCK = 256;

  final boolean halves;

  NativePanels(Room room, int width, int depth, int columns, boolean halves) {
    super(room, width, depth, columns);
    this.halves = halves;
  }

  /** Writes the C structure of the panels from an element on, after checking all of them. */
  Tape writeTo(Tape tape, int index) {
    int shift = halves ? 1 : 0;
    long elements = (long) paddedColumns() * depth();
    return tape.run(array(), origin() + (index >> shift), (elements - index) >> shift)
        .put(panelLength())
        .put(halves);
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
    writeTo(tape, indexOf(k, j)).end((long) Tape.ELEMENT_WORK * rows * columns);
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

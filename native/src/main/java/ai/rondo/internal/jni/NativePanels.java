package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Room;

/** Panels that pack.c fills. Those of float16 values hold two in the room of each float. */
final class NativePanels extends PackedMatrix {
  /** The most rows, and the most columns, that one call packs. */
  private static final int BLOCK = 512;

  final boolean halves;

  NativePanels(Room room, int width, int depth, int columns, boolean halves) {
    super(room, width, depth, columns);
    this.halves = halves;
  }

  /** Returns the array, after checking that the panels lie within it. */
  float[] checkedArray() {
    float[] panels = (float[]) array();
    long elements = (long) paddedColumns() * depth();
    Ranges.checkRun(panels.length, origin(), halves ? elements / 2 : elements);
    return panels;
  }

  @Override
  public void pack(Object source, int at, int depthStride, int columnStride) {
    float[] from = (float[]) source;
    Ranges.checkMatrix(from.length, at, depth(), depthStride, columns(), columnStride);
    float[] panels = checkedArray();
    for (int k = 0; k < depth(); k += BLOCK) {
      for (int j = 0; j < columns(); j += BLOCK) {
        pack(
            Math.min(BLOCK, depth() - k),
            Math.min(BLOCK, columns() - j),
            from,
            at + k * depthStride + j * columnStride,
            depthStride,
            columnStride,
            panels,
            origin(),
            indexOf(k, j),
            panelLength(),
            halves);
      }
    }
  }

  private static native void pack(
      int depth,
      int columns,
      float[] source,
      int at,
      int depthStride,
      int columnStride,
      float[] panels,
      int origin,
      int index,
      int panelLength,
      boolean halves);
}

package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Zeroed room for packed matrices that will be used many times, placed so that their panels lie on
 * cache lines. A 512-bit load that straddles two lines costs double, and so does a one-row product.
 *
 * <p>Java aligns arrays to 8 bytes and moves them, with one exception: the default collector puts
 * an array of half a region or more at the start of a region, and leaves it there. So smaller
 * matrices share slabs of one region. Room is never reused; a slab is collected once all its users
 * are. Under another collector this gains nothing, and results are the same either way.
 */
public final class PanelMemory {
  /** The floats in a cache line. */
  private static final int LINE = 16;

  /** Below this many floats, the cost of the call hides that of the loads. */
  private static final int SMALLEST = 4096;

  /** Bounds what a few survivors can pin, at 3% of a large heap. Beyond it, arrays are plain. */
  private static final int MOST_SLABS = (int) Math.min(32, Runtime.getRuntime().maxMemory() >> 25);

  private static final int SLAB = regionBytes() / Float.BYTES - LINE;
  private static final List<Slab> SLABS = new ArrayList<>();

  private final Object array;
  private final int offset;

  private PanelMemory(Object array, int offset) {
    this.array = array;
    this.offset = offset;
  }

  /** Returns room for so many elements of a type's storage. */
  public static PanelMemory allocate(MatrixKernels<?> kernels, ElementType type, int length) {
    PanelMemory shared =
        isShared(kernels, length) ? carve((length + LINE - 1) / LINE * LINE) : null;
    return shared != null ? shared : new PanelMemory(Storage.of(type).allocate(length), 0);
  }

  /** Returns whether room of this length comes from a slab, and so beats an ordinary array. */
  public static boolean isShared(MatrixKernels<?> kernels, int length) {
    return kernels.panelWidth() >= LINE && length >= SMALLEST && length <= SLAB / 2 + LINE;
  }

  /** Returns the length, at least this one, at which a float array of its own starts a region. */
  public static int alignedLength(int length) {
    return Math.max(length, SLAB / 2 + LINE);
  }

  /** Returns the array, of which other parts may belong to others. */
  public Object array() {
    return array;
  }

  /** Returns where the room starts. */
  public int offset() {
    return offset;
  }

  private static synchronized @Nullable PanelMemory carve(int length) {
    for (Iterator<Slab> slabs = SLABS.iterator(); slabs.hasNext(); ) {
      Slab slab = slabs.next();
      float[] floats = slab.get();
      if (floats == null) {
        slabs.remove();
      } else if (slab.used + length <= SLAB) {
        slab.used += length;
        return new PanelMemory(floats, slab.used - length);
      }
    }
    if (SLABS.size() >= MOST_SLABS) {
      return null;
    }
    float[] floats = new float[SLAB];
    SLABS.add(new Slab(floats, length));
    return new PanelMemory(floats, 0);
  }

  /** Returns the size that G1 gives its regions: a power of two, about 1/2048 of the heap. */
  private static int regionBytes() {
    long share = Math.max(1 << 20, Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 2048));
    return Integer.highestOneBit((int) share * 2 - 1);
  }

  private static final class Slab extends WeakReference<float[]> {
    int used;

    Slab(float[] floats, int used) {
      super(floats);
      this.used = used;
    }
  }
}

package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Shapes;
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
 * <p>Java aligns arrays to 8 bytes and moves them, with one exception: G1, the default collector,
 * puts an array of half a region or more at the start of a region, and leaves it there. So smaller
 * matrices share slabs of one region. Room is never reused; a slab is collected once all its users
 * are. Under another collector there are no slabs, and results are the same either way.
 */
final class Slabs {
  /**
   * A matrix of fewer floats gains nothing from alignment, since the call costs more than its
   * loads.
   */
  private static final int SMALLEST = 4096;

  private static final int REGION = VmOptions.regionBytes() / Float.BYTES;
  private static final int SLAB = REGION - Room.LINE;

  /**
   * One small matrix can keep a whole slab alive, so slabs may take at most 3% of the heap. Beyond
   * that, each matrix gets an ordinary array.
   */
  private static final long MOST_SLABS =
      Math.min(32, Runtime.getRuntime().maxMemory() / 32 / Math.max(1, VmOptions.regionBytes()));

  private static final List<Slab> SLABS = new ArrayList<>();

  private Slabs() {}

  /** Returns room for so many elements of a type's storage, from a slab if alignment matters. */
  static Room allocate(ElementType type, int length, boolean aligned) {
    Room shared =
        aligned && length >= SMALLEST && length <= REGION / 2
            ? carve((length + Room.LINE - 1) / Room.LINE * Room.LINE)
            : null;
    return shared != null
        ? shared
        : at(Storage.of(type).allocate(Shapes.dimension((long) length + Room.LEAD)), Room.LEAD);
  }

  static int alignedLength(int length) {
    return Math.max(length, REGION / 2);
  }

  private static synchronized @Nullable Room carve(int length) {
    for (Iterator<Slab> slabs = SLABS.iterator(); slabs.hasNext(); ) {
      Slab slab = slabs.next();
      float[] floats = slab.get();
      if (floats == null) {
        slabs.remove();
      } else if (slab.used + length <= SLAB) {
        slab.used += length;
        return at(floats, slab.used - length);
      }
    }
    if (SLABS.size() >= MOST_SLABS) {
      return null;
    }
    float[] floats = new float[SLAB];
    SLABS.add(new Slab(floats, Room.LEAD + length));
    return at(floats, Room.LEAD);
  }

  private static Room at(Object array, int offset) {
    return new Room(() -> array, offset);
  }

  private static final class Slab extends WeakReference<float[]> {
    int used;

    Slab(float[] floats, int used) {
      super(floats);
      this.used = used;
    }
  }
}

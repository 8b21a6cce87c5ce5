package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** The patches that a quantised convolution sees, as rows of bytes. */
public final class BytePatches {
  private static final int PADDING = -1;

  private final Window window;
  private final Buffer x;
  private final int channels;
  private final int filters;
  private final int taps;

  /** For each position and tap, the element of a channel that it reads, or {@link #PADDING}. */
  private final int[] sources;

  /** Checks X against W, and plans its patches. */
  public BytePatches(Call call, ConvAttributes attributes, Buffer x, Buffer w) {
    this.window = attributes.window(x, w, /* transposed= */ false);
    this.x = x;
    channels = w.dim(1);
    filters = w.dim(0);
    taps = window.taps();
    int size = Shapes.dimension((long) window.positions() * taps);
    call.context().charge((long) Integer.BYTES * size);
    sources = new int[size];
    Arrays.fill(sources, PADDING);
    Taps inside = Taps.forTasks(call, window, 1)[0];
    for (int position = 0; position < window.positions(); position++) {
      inside.moveTo(position);
      for (int i = 0; i < inside.count(); i++) {
        sources[position * taps + inside.number(i)] = inside.source(i);
      }
    }
  }

  public int[] outputShape() {
    return window.outputShape(x.dim(0), filters);
  }

  /** Returns the elements in one channel of the output. */
  public int positions() {
    return window.positions();
  }

  /**
   * Writes the patches of consecutive positions, each channel by channel and tap by tap.
   *
   * @param slab the image times the number of groups, plus the group
   */
  public void gather(int slab, int first, int count, byte padding, byte[] rows, int at) {
    byte[] bytes = x.bytes();
    for (int position = first; position < first + count; position++) {
      for (int tap = 0; tap < taps; tap++) {
        int source = sources[position * taps + tap];
        int from = slab * channels * window.plane() + source;
        for (int channel = 0; channel < channels; channel++) {
          rows[at + channel * taps + tap] =
              source == PADDING ? padding : bytes[from + channel * window.plane()];
        }
      }
      at += channels * taps;
    }
  }
}

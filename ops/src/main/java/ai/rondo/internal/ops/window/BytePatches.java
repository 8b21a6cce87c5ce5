package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** The patches that a quantised convolution sees, as rows of bytes. */
public final class BytePatches {
  private static final int PADDING = -1;

  /** The attributes of a convolution. */
  public static final class Planner {
    private final WindowAttributes attributes;
    private final int groups;

    public Planner(Attributes attributes) {
      this.attributes = new WindowAttributes(attributes);
      this.groups = Conv.groups(attributes);
    }

    /** Checks the shape of W, and returns the number of groups. */
    public int groupsOf(int[] w) {
      FilterView.check(w, groups);
      return groups;
    }

    /** Checks X against W, and plans its patches. */
    public BytePatches plan(Call call, Buffer x, Buffer w) {
      FilterView.check(w.shape(), groups);
      Window window = attributes.forward(x, Arrays.copyOfRange(w.shape(), 2, w.rank()));
      Conv.checkChannels(x, (long) w.dim(1) * groups, w, groups);
      return new BytePatches(call, window, x, w);
    }
  }

  private final Window window;
  private final Buffer x;
  private final int channels;
  private final int filters;
  private final int taps;

  /** For each position and tap, the element of a channel that it reads, or {@link #PADDING}. */
  private final int[] sources;

  private BytePatches(Call call, Window window, Buffer x, Buffer w) {
    this.window = window;
    this.x = x;
    channels = w.dim(1);
    filters = w.dim(0);
    taps = window.taps();
    int size = Shapes.dimension((long) window.positions() * taps);
    call.context().charge((long) Integer.BYTES * size);
    sources = new int[size];
    Arrays.setAll(sources, i -> sourceOf(i / taps, i % taps));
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

  private int sourceOf(int position, int tap) {
    int source = 0;
    int stride = 1;
    for (int i = window.rank() - 1; i >= 0; i--) {
      Axis axis = window.axis(i);
      long index = axis.source(position % axis.output(), tap % axis.kernel());
      if (index < 0 || index >= axis.input()) {
        return PADDING;
      }
      source += (int) index * stride;
      stride *= axis.input();
      position /= axis.output();
      tap /= axis.kernel();
    }
    return source;
  }
}

package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * Cuts a window's positions into blocks that stay cached, and lays out each block's input so that
 * every tap reads one contiguous run, whatever the strides, dilations and padding.
 *
 * <p>A channel is laid out as [copies, lines, elements], by the {@link Cut} of each axis. The
 * results have the same pitch as a copy, so the run also covers the margins between its lines. What
 * is computed there is dropped.
 */
final class Tiling {
  private static final int CACHE_LINE = 16;

  private final Window window;
  private final Pooling pooling;

  /** The window whose positions are those of Y. */
  private final Window stored;

  private final Cut[] cuts;
  private final int lanes;

  /** The distance between neighbours along each axis, in a copy and in the results. */
  private final int[] pitches;

  /** The distance between one axis's copies. */
  private final int[] copyStrides;

  private final int lines;
  private final int plane;
  private final int blocks;

  /**
   * Plans blocks for a window that has positions.
   *
   * @param pooling its windows tile the positions, and no block cuts one
   * @param wanted about how many positions a block should have
   * @param work the multiply-adds for one position and one input channel
   * @param lanes the unit of a run's length
   */
  Tiling(Window window, Pooling pooling, int wanted, double work, int lanes) {
    this.window = window;
    this.pooling = pooling;
    this.stored = pooling.over(window);
    this.lanes = lanes;
    int rank = window.rank();
    cuts = new Cut[rank];
    int[] box = new int[2 * rank];
    int count = 1;
    for (int i = rank - 1, room = wanted, outer = window.positions(); i >= 0; i--) {
      Axis axis = window.axis(i);
      int parts = (int) Math.max(1, Math.round(axis.output() / (double) Math.max(room, 1)));
      int extent = ((stored.axis(i).output() - 1) / parts + 1) * pooling.size(i);
      if (i == rank - 1 && parts > 1 && pooling.isNone()) {
        // Parts of a line that are whole vectors can be stored where they belong.
        extent = Math.min(axis.output(), Shapes.dimension((extent + lanes - 1L) / lanes * lanes));
      }
      room = parts == 1 ? room / extent : 0;
      outer /= axis.output();
      cuts[i] = Cut.of(axis, extent, room > 1 && outer > 1 ? work : 0);
      box[i] = cuts[i].period();
      box[rank + i] = Shapes.dimension(extent + cuts[i].margin(0));
      count *= cuts[i].blocks();
    }
    blocks = count;
    lines = Shapes.size(box, 0, 2 * rank - 1);
    plane = spread(Shapes.size(box));
    int[] strides = Shapes.strides(box);
    copyStrides = Arrays.copyOfRange(strides, 0, rank);
    pitches = Arrays.copyOfRange(strides, rank, 2 * rank);
  }

  /** Makes a large plane an odd number of cache lines, so that channels don't evict each other. */
  private static int spread(int size) {
    return size < 4 * CACHE_LINE
        ? size
        : Shapes.dimension((((size - 1L) / CACHE_LINE + 1) | 1) * CACHE_LINE);
  }

  int blocks() {
    return blocks;
  }

  /** Returns the size of one laid-out channel. */
  int plane() {
    return plane;
  }

  /** Returns the distance in a run between neighbours along an axis. */
  int pitch(int axis) {
    return pitches[axis];
  }

  /** Returns where the elements of one of the pool's windows lie in a run. */
  int[] poolOffsets() {
    return pooling.offsets(pitches);
  }

  /** Returns the length of the longest run. */
  int longestRun() {
    int last = 0;
    for (int i = 0; i < cuts.length; i++) {
      last += (cuts[i].extent() - 1) * pitches[i];
    }
    return runTo(last);
  }

  private int runTo(int last) {
    return Shapes.dimension((last / lanes + 1L) * lanes);
  }

  /** Returns where the taps of a group of channels lie, in the order [taps, channels]. */
  Stencil stencil(Call call, int channels) {
    int taps = window.taps();
    int groupSize = Shapes.dimension((long) channels * plane);
    call.context().charge((long) Integer.BYTES * taps * channels);
    int[] offsets = new int[taps * channels];
    for (int tap = 0; tap < taps; tap++) {
      int offset = 0;
      for (int i = cuts.length - 1, rest = tap; i >= 0; i--) {
        Cut cut = cuts[i];
        int t = rest % cut.axis().kernel();
        rest /= cut.axis().kernel();
        offset += t % cut.period() * copyStrides[i] + t / cut.period() * cut.shift() * pitches[i];
      }
      for (int channel = 0; channel < channels; channel++) {
        offsets[tap * channels + channel] = offset + channel * plane;
      }
    }
    return new Stencil(offsets, groupSize);
  }

  /** Returns a cursor over the blocks, for one thread. */
  Block newBlock(Call call) {
    call.context().charge(2L * Segments.FIELDS * Integer.BYTES * lines);
    return new Block();
  }

  /** The copies into and out of one block. */
  final class Block {
    /** From a channel of the input to its laid-out form. */
    final Segments inputs = new Segments(lines, window.last().stride());

    /** From a run of results to a channel of the output. */
    final Segments outputs = new Segments(lines, pooling.size(cuts.length - 1));

    private final int[] firsts = new int[cuts.length];
    private final int[] extents = new int[cuts.length];
    private int index = -1;
    private boolean padded;

    void moveTo(int block) {
      if (block == index) {
        return;
      }
      int last = 0;
      for (int i = cuts.length - 1, rest = block; i >= 0; i--) {
        firsts[i] = rest % cuts[i].blocks() * cuts[i].extent();
        extents[i] = Math.min(cuts[i].extent(), window.axis(i).output() - firsts[i]);
        rest /= cuts[i].blocks();
        last += (extents[i] - 1) * pitches[i];
      }
      padded = false;
      inputs.clear(window.plane(), plane);
      listInputs(0, 0, 0);
      outputs.clear(runTo(last), stored.positions());
      listOutputs(0, 0, 0);
      index = block;
    }

    int pitch(int axis) {
      return pitches[axis];
    }

    int first(int axis) {
      return firsts[axis];
    }

    int extent(int axis) {
      return extents[axis];
    }

    /** Returns the length of the block's run. */
    int run() {
      return outputs.sourcePlane();
    }

    /** Returns whether a tap reads padding, which the {@link #inputs} leave out. */
    boolean isPadded() {
      return padded;
    }

    private void listInputs(int i, int line, int to) {
      Cut cut = cuts[i];
      Axis axis = cut.axis();
      for (int copy = 0; copy < cut.period(); copy++, to += copyStrides[i]) {
        int length = (int) (extents[i] + cut.margin(copy));
        long start = axis.source(firsts[i], copy);
        int begin = Axis.stepsBelow(-start, axis.stride(), length);
        int end = Axis.stepsBelow(axis.input() - start, axis.stride(), length);
        padded |= end - begin < length;
        for (int j = begin; j < end; j++) {
          int from = line * axis.input() + (int) (start + (long) j * axis.stride());
          if (i == cuts.length - 1) {
            inputs.add(from, to + j, end - j);
            break;
          }
          listInputs(i + 1, from, to + j * pitches[i]);
        }
      }
    }

    private void listOutputs(int i, int from, int line) {
      int to = line * stored.axis(i).output() + firsts[i] / pooling.size(i);
      int count = extents[i] / pooling.size(i);
      if (i == cuts.length - 1) {
        outputs.add(from, to, count);
        return;
      }
      for (int j = 0; j < count; j++) {
        listOutputs(i + 1, from + j * pooling.size(i) * pitches[i], to + j);
      }
    }
  }
}

package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterKernel;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.layout.Elements;
import ai.rondo.internal.tensor.Shapes;

/**
 * The convolution whose filters each read one channel. The lines of a few channels are laid out so
 * that every tap reads a contiguous run: padded once or, under a stride, thinned once per tap.
 */
final class Depthwise extends Convolution {
  /** The size of a block's lines to aim for, so that they stay cached. */
  private static final int BLOCK_ELEMENTS = 4096;

  /** With more taps than this, the deadline is checked after each short stretch of a line. */
  private static final int MANY_TAPS = 1024;

  private static final int SHORT_STRETCH = 256;

  private final FilterKernel<Object> kernel;
  private final Axis axis;

  /** The copies that are made of each line: its taps, as if each were a window of its own. */
  private final Axis copies;

  private final int tapDistance;
  private final int inputLines;
  private final int planes;
  private final int blockPlanes;
  private final Buffer laidOut;
  private final Taps[] lines;
  private final int[][] weights;
  private final int[][] offsets;

  Depthwise(Call call, Backend backend, Operands operands) {
    super(call, backend, operands);
    kernel = backend.filter(x.type());
    axis = window.last();
    boolean padOnce = axis.stride() == 1 && axis.dilation() <= axis.output();
    int padded =
        padOnce ? Shapes.dimension(axis.output() + (axis.kernel() - 1L) * axis.dilation()) : 0;
    copies = padOnce ? new Axis(axis.input(), 1, 1, 1, axis.before(), axis.after(), padded) : axis;
    tapDistance = padOnce ? axis.dilation() : axis.output();
    inputLines = window.lines().plane();
    planes = batch * filters.groups;
    int plane = Shapes.size(new int[] {inputLines, copies.kernel(), copies.output()});
    blockPlanes = Math.min(ceilDiv(planes, tasks()), 1 + BLOCK_ELEMENTS / (plane + 1));
    laidOut = call.scratch(x.type(), tasks(), blockPlanes, plane);
    lines = Taps.forTasks(call, window.lines(), tasks());
    call.context().charge(2L * Integer.BYTES * tasks() * filters.taps);
    weights = new int[tasks()][filters.taps];
    offsets = new int[tasks()][filters.taps];
  }

  @Override
  protected int pieces() {
    return ceilDiv(planes, blockPlanes);
  }

  @Override
  protected void compute(int piece, int task) {
    int first = piece * blockPlanes;
    int count = Math.min(blockPlanes, planes - first);
    int plane = laidOut.dim(2);
    int at = task * blockPlanes * plane;
    layOut(first * window.plane(), count * inputLines, at);
    int width = axis.output();
    boolean slow = filters.taps > MANY_TAPS;
    int stretch = slow ? SHORT_STRETCH : width;
    for (int line = 0; line * width < window.positions(); line++) {
      int taps = listTaps(line, task);
      for (int p = 0; p < count; p++) {
        int firstFilter = (first + p) % filters.groups * filters.count;
        for (int f = 0; f < filters.count; f++) {
          int yAt = ((first + p) * filters.count + f) * window.positions() + line * width;
          int filter = firstFilter + f;
          for (int from = 0, length; from < width; from += length) {
            length = Math.min(stretch, width - from);
            if (slow) {
              checkCancelled();
            }
            kernel.apply(
                taps,
                weights[task],
                offsets[task],
                biasOf(filter),
                filters.rows(),
                filter * filters.taps,
                laidOut.array(),
                at + p * plane + from,
                y.array(),
                yAt + from,
                length);
          }
        }
      }
    }
  }

  private void layOut(int xAt, int lineCount, int at) {
    int lineLength = copies.kernel() * copies.output();
    Elements.clear(laidOut.array(), at, at + lineCount * lineLength);
    for (int t = 0; t < copies.kernel(); t++) {
      int begin = copies.firstPosition(t);
      int count = copies.endPosition(t) - begin;
      int from = xAt + (int) copies.source(begin, t);
      int to = at + t * copies.output() + begin;
      for (int l = 0; l < lineCount && count > 0; l++) {
        Runs.copy(
            x.array(),
            from + l * axis.input(),
            axis.stride(),
            laidOut.array(),
            to + l * lineLength,
            1,
            count);
      }
    }
  }

  /** Lists the taps of an output line, but for those on lines of padding, and returns how many. */
  private int listTaps(int line, int task) {
    Taps outer = lines[task];
    outer.moveTo(line);
    int count = 0;
    for (int i = 0; i < outer.count(); i++) {
      for (int t = 0; t < axis.kernel(); t++, count++) {
        weights[task][count] = outer.number(i) * axis.kernel() + t;
        offsets[task][count] =
            outer.source(i) * copies.kernel() * copies.output() + t * tapDistance;
      }
    }
    return count;
  }
}

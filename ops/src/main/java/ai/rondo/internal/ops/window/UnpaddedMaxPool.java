package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.product.SplitStep;

/** The MaxPool whose taps all lie in the input, so that it can read the input in place. */
final class UnpaddedMaxPool extends SplitStep {
  /** The most taps that one call visits: under a millisecond. */
  private static final int CALL_TAPS = 1 << 20;

  private final WindowKernels<Object> kernels;
  private final Window window;
  private final Buffer x;
  private final Buffer y;
  private final Segments runs;
  private final int[] offsets;
  private final int planes;
  private final int piecePlanes;

  UnpaddedMaxPool(Call call, Backend backend, Window window, Buffer x, Buffer y) {
    super(call, backend.workers(), (long) SlidingStep.MOVE_COST * x.size());
    this.kernels = backend.windows(x.type());
    this.window = window;
    this.x = x;
    this.y = y;
    Taps first = Taps.forTasks(call, window, 1)[0];
    first.moveTo(0);
    offsets = new int[first.count()];
    for (int tap = 0; tap < offsets.length; tap++) {
      offsets[tap] = first.source(tap) - first.source(0);
    }
    int width = window.last().output();
    int lines = window.positions() / width;
    call.context().charge((long) Segments.FIELDS * Integer.BYTES * lines);
    runs = new Segments(lines, window.last().stride());
    runs.clear(window.plane(), window.positions());
    for (int line = 0; line < lines; line++) {
      first.moveTo(line * width);
      runs.add(first.source(0), line * width, width);
    }
    planes = y.size() / window.positions();
    piecePlanes =
        Math.min(ceilDiv(planes, tasks()), CALL_TAPS / window.positions() / offsets.length);
  }

  /** Returns whether a window with positions reads no padding, and one plane makes a short call. */
  static boolean suits(Window window) {
    for (int i = 0; i < window.rank(); i++) {
      Axis axis = window.axis(i);
      if (axis.firstTap(0) > 0 || axis.endTap(axis.output() - 1) < axis.kernel()) {
        return false;
      }
    }
    return (long) window.positions() * window.taps() <= CALL_TAPS;
  }

  @Override
  protected int pieces() {
    return ceilDiv(planes, piecePlanes);
  }

  @Override
  protected void compute(int piece, int task) {
    int first = piece * piecePlanes;
    int count = Math.min(piecePlanes, planes - first);
    int plane = window.plane();
    int yAt = first * window.positions();
    kernels.largest(runs, offsets, count, x.array(), first * plane, plane, y.array(), yAt);
  }
}

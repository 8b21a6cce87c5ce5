package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.product.SplitStep;

/**
 * The walk over X [N, C, ...] of a pool that {@link SlidingPools} can't compute. A position's taps
 * are listed once for a block of channels.
 */
abstract class Pool extends SplitStep {
  private static final int BLOCK_PLANES = 32;

  /** The positions in one piece, which bounds the time between checks for cancellation. */
  private static final int BLOCK_POSITIONS = 256;

  private static final int MANY_TAPS = 1024;

  final Window window;
  final Buffer x;
  final Buffer y;
  private final int planes;
  private final int blocks;
  private final Taps[] cursors;

  Pool(Call call, Workers workers, Window window) {
    super(call, workers, SCALAR_COST * call.input(0).size());
    this.window = window;
    x = call.input(0);
    y = call.output(0, x.type(), window.outputShape(x.dim(0), x.dim(1)));
    planes = y.size() == 0 ? 0 : x.dim(0) * x.dim(1);
    blocks = ceilDiv(window.positions(), BLOCK_POSITIONS);
    cursors = Taps.forTasks(call, window, planes == 0 ? 0 : tasks());
    call.flops((long) y.size() * Taps.most(window));
  }

  /** Computes one element of Y from the taps on the plane that starts at {@code xAt}. */
  abstract void pool(Taps taps, int xAt, int yAt);

  @Override
  protected final int pieces() {
    return ceilDiv(planes, BLOCK_PLANES) * blocks;
  }

  @Override
  protected final void compute(int piece, int task) {
    int firstPlane = piece / blocks * BLOCK_PLANES;
    int endPlane = Math.min(firstPlane + BLOCK_PLANES, planes);
    int first = piece % blocks * BLOCK_POSITIONS;
    int end = Math.min(first + BLOCK_POSITIONS, window.positions());
    Taps taps = cursors[task];
    for (int position = first; position < end; position++) {
      taps.moveTo(position);
      if (taps.count() > MANY_TAPS) {
        checkCancelled();
      }
      for (int plane = firstPlane; plane < endPlane; plane++) {
        pool(taps, plane * window.plane(), plane * window.positions() + position);
      }
    }
  }
}

package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.product.SplitStep;

/** Adds each tap's term to the element of Y that it lands on, for ConvTranspose and Col2Im. */
final class OverlapAdd extends SplitStep {
  private final ArrayKernels arrays;
  private final Window window;
  private final Buffer products;
  private final Operands operands;
  private final Taps[] lines;

  /** Takes products [batch, channels, taps, positions] of a window that slides over Y. */
  OverlapAdd(Call call, Backend backend, Window window, Buffer products, Operands operands) {
    super(call, backend.workers(), SCALAR_COST * products.size());
    this.arrays = backend.arrays();
    this.window = window;
    this.products = products;
    this.operands = operands;
    this.lines = Taps.forTasks(call, window.lines(), tasks());
  }

  @Override
  protected int pieces() {
    return operands.y().dim(0) * operands.y().dim(1);
  }

  @Override
  protected void compute(int plane, int task) {
    Buffer y = operands.y();

    Axis axis = window.last();
    Taps line = lines[task];
    int productsAt = plane * (products.size() / pieces());
    int yAt = plane * window.plane();
    operands.startPlane(plane, window.plane());
    for (int l = 0; l * axis.output() < window.positions(); l++) {
      line.moveTo(l);
      for (int i = 0; i < line.count(); i++) {
        int from = productsAt + line.number(i) * axis.kernel() * window.positions();
        addLine(from + l * axis.output(), y.array(), yAt + line.source(i) * axis.input());
      }
    }
    operands.epilogue().applyInPlace(arrays, y.array(), yAt, window.plane());
  }

  /** Runs along the taps or the positions. Either way an element gets its taps in their order. */
  private void addLine(int from, Object y, int to) {
    Axis axis = window.last();
    Object terms = products.array();
    int tapStep = window.positions();
    if (axis.kernel() > axis.output()) {
      for (int position = axis.output() - 1; position >= 0; position--) {
        int first = axis.firstTap(position);
        int count = axis.endTap(position) - first;
        int at = to + (int) axis.source(position, first);
        Runs.add(terms, from + first * tapStep + position, tapStep, y, at, axis.dilation(), count);
      }
      return;
    }
    for (int tap = 0; tap < axis.kernel(); tap++) {
      int first = axis.firstPosition(tap);
      int count = axis.endPosition(tap) - first;
      int at = to + (int) axis.source(first, tap);
      Runs.add(terms, from + tap * tapStep + first, 1, y, at, axis.stride(), count);
    }
  }
}

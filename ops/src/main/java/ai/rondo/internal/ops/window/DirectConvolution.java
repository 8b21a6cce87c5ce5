package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Formula;
import java.util.Arrays;

/**
 * The convolution for many positions, or few filters. Vectors run along the positions, and the taps
 * read the laid-out input in place, so no matrix of patches is built.
 */
final class DirectConvolution extends SlidingStep {
  /** A line with fewer vectors than this would not fill the tiles. */
  private static final int FEWEST_VECTORS = 3;

  private final Filters filters;
  private final FilterBank bank;
  private final Buffer bias;
  private final Formula epilogue;
  private final Window window;
  private final Buffer y;

  /** Whether a block whose lines are whole vectors is computed line by line, straight into Y. */
  private final boolean byLines;

  /** By line of Y: the stencil and the weights without the taps that see only padding there. */
  private final Stencil[] lineStencils;

  private final FilterBank[] lineBanks;

  private DirectConvolution(
      Call call, Backend backend, Convolution convolution, Slide slide, int firstTap) {
    super(call, backend, slide, convolution.filters().areIntegers());
    filters = convolution.filters();
    bank = filters.bank(firstTap);
    Buffer given = convolution.bias();
    bias = given != null ? given : call.retained(slide.y().type(), filters.groups * filters.count);
    epilogue = convolution.epilogue();
    window = slide.window();
    y = slide.y();
    int lanes = kernels.lanes();
    byLines =
        slide.pooling().isNone()
            && window.rank() <= 2
            && lanes > 2
            && window.last().output() >= FEWEST_VECTORS * lanes;
    int lines = !byLines ? 0 : window.rank() == 1 ? 1 : window.axis(0).output();
    lineStencils = new Stencil[lines];
    lineBanks = new FilterBank[lines];
    Arrays.fill(lineStencils, stencil);
    Arrays.fill(lineBanks, bank);
    for (int line = 0; window.rank() == 2 && line < lines; line++) {
      trim(call, line, firstTap);
    }
  }

  private void trim(Call call, int line, int firstTap) {
    Axis outer = window.axis(0);
    int first = outer.firstTap(line);
    int end = Math.max(first, outer.endTap(line));
    if (end - first < outer.kernel()) {
      int each = stencil.offsets().length / outer.kernel();
      call.context().charge((long) Integer.BYTES * (end - first) * each);
      lineStencils[line] =
          new Stencil(
              Arrays.copyOfRange(stencil.offsets(), first * each, end * each), stencil.groupSize());
      lineBanks[line] = filters.bank(firstTap + first * window.last().kernel());
    }
  }

  /** Leaves out the taps at either end of the outermost axis that see only padding. */
  static Step plan(Call call, Backend backend, Convolution convolution) {
    Filters filters = convolution.filters();
    Pooling pooling = convolution.pooling();
    Window whole =
        pooling.isNone() ? convolution.window().simplified() : pooling.used(convolution.window());
    Axis outer = whole.axis(0);
    int first = outer.firstLiveTap();
    Window live = whole.withAxis(0, outer.withTaps(first, Math.max(first, outer.lastLiveTap())));
    Slide slide =
        new Slide(
            live, convolution.x(), filters.channels, convolution.y(), filters.count, 0, pooling);
    return new DirectConvolution(
        call, backend, convolution, slide, first * (filters.taps / outer.kernel()));
  }

  @Override
  void produce(Tiling.Block block, int first, int count, Object x, int xAt, int resultsAt) {
    if (byLines && block.extent(window.rank() - 1) % kernels.lanes() == 0) {
      produceLines(block, first, count, x, xAt);
      return;
    }
    int n = block.run();
    Object sums = results.array();
    kernels.correlate(
        stencil,
        n,
        bank,
        first,
        count,
        filters.weights(),
        bias.array(),
        x,
        xAt,
        sums,
        resultsAt,
        n);
    epilogue.applyInPlace(arrays, sums, resultsAt, count * n);
    store(block, first, count, resultsAt);
  }

  private void produceLines(Tiling.Block block, int first, int count, Object x, int xAt) {
    int last = window.rank() - 1;
    int n = block.extent(last);
    int top = last == 0 ? 0 : block.first(0);
    int lines = last == 0 ? 1 : block.extent(0);
    int plane = window.positions();
    int yAt = first * plane + top * window.last().output() + block.first(last);
    for (int line = 0; line < lines; line++) {
      kernels.correlate(
          lineStencils[top + line],
          n,
          lineBanks[top + line],
          first,
          count,
          filters.weights(),
          bias.array(),
          x,
          xAt + line * block.pitch(0),
          y.array(),
          yAt + line * n,
          plane);
    }
    // A block of several lines has them whole, so they lie end to end.
    epilogue.applyInPlace(arrays, y.array(), yAt, count, plane, lines * n);
  }
}

package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Formula;

/**
 * The convolution for many positions, or few filters. Vectors run along the positions, and the taps
 * read the laid-out input in place, so no matrix of patches is built.
 */
final class DirectConvolution extends SlidingStep {
  private final Filters filters;
  private final FilterBank bank;
  private final Buffer bias;
  private final Formula epilogue;

  private DirectConvolution(
      Call call, Backend backend, Convolution convolution, Slide slide, int firstTap) {
    super(call, backend, slide);
    filters = convolution.filters();
    bank = filters.bank(firstTap);
    Buffer given = convolution.bias();
    bias = given != null ? given : call.retained(slide.y().type(), filters.groups * filters.count);
    epilogue = convolution.epilogue();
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
    int n = block.run();
    Object sums = results.array();
    kernels.correlate(
        stencil, n, bank, first, count, filters.bundles(), bias.array(), x, xAt, sums, resultsAt);
    epilogue.applyInPlace(arrays, sums, resultsAt, count * n);
    store(block, first, count, resultsAt);
  }
}

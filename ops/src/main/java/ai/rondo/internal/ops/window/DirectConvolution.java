package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Epilogue;

/**
 * The convolution for many positions, or few filters. Vectors run along the positions, and the taps
 * read the laid-out input where it lies, so no matrix of patches is built.
 */
final class DirectConvolution extends SlidingStep {
  private final Filters filters;
  private final FilterBank bank;
  private final Buffer bias;
  private final Epilogue epilogue;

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
    Window whole = convolution.window().simplified();
    Axis outer = whole.axis(0);
    int first = outer.firstLiveTap();
    Window live = whole.withAxis(0, outer.withTaps(first, Math.max(first, outer.lastLiveTap())));
    Slide slide =
        new Slide(live, convolution.x(), filters.channels, convolution.y(), filters.count, 0);
    return new DirectConvolution(
        call, backend, convolution, slide, first * (filters.taps / outer.kernel()));
  }

  @Override
  void combine(int first, int count, int n, Object x, int xAt, Object y, int yAt) {
    kernels.correlate(
        stencil, n, bank, first, count, filters.bundles(), bias.array(), x, xAt, y, yAt);
    epilogue.apply(arrays, y, yAt, count * n);
  }
}

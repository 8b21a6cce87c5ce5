package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Formula;
import org.jspecify.annotations.Nullable;

/**
 * Y = pooling(epilogue(X ∗ filters + bias)), for X [batch, groups · channels, plane] and Y [batch,
 * groups · filters, positions]. The direct way and the one by patches both sum in the order [taps,
 * channels], and so give the same bits.
 */
record Convolution(
    Window window,
    Filters filters,
    Buffer x,
    @Nullable Buffer bias,
    Formula epilogue,
    Pooling pooling,
    Buffer y) {
  /**
   * The cost of moving one element by itself, measured in multiply-adds of the vectorised matrix
   * product.
   */
  private static final int MOVE_COST = 24;

  /** The fixed cost of starting to copy a line, measured in elements moved. */
  private static final int LINE_COST = 8;

  /** The fixed cost of copying one run of a patch, measured likewise. */
  private static final int RUN_COST = 24;

  long flops() {
    return 2L * x.dim(0) * filters.groups * filters.count * window.positions() * filters.depth();
  }

  /** Chooses the way that should be quickest. */
  Step plan(Call call, Backend backend) {
    if (!pooling.isNone() && epilogue.keepsOrder()) {
      // The activation keeps the order of values, so applying it after the pool gives the same
      // results with less work.
      Step pooled =
          new Convolution(window, filters, x, bias, Formula.NONE, pooling, y).plan(call, backend);
      ArrayKernels arrays = backend.arrays();
      return Step.inOrder(pooled, () -> epilogue.applyInPlace(arrays, y.array(), 0, y.size()));
    }

    if (y.size() == 0) {
      return Step.NONE;
    }
    if (window.rank() > 2 && pooling.isNone() && window.simplified().rank() <= 2) {
      return new Convolution(window.simplified(), filters, x, bias, epilogue, pooling, y)
          .plan(call, backend);
    }
    call.flops(flops());
    boolean byTiles = WinogradConvolution.suits(backend, this);
    boolean byFrames = FourierConvolution.suits(this);
    boolean thin = filters.channels == 1 && filters.count < FilterBank.BUNDLE;
    if (!byTiles && !byFrames && (thin || directCost(backend) <= rowsCost(backend))) {
      return DirectConvolution.plan(call, backend, this);
    }
    if (pooling.isNone() || (byTiles && pooling.size(0) <= 2 && pooling.size(1) <= 2)) {
      return indirect(call, backend, byTiles);
    }
    Buffer results = call.scratch(y.type(), window.outputShape(y.dim(0), y.dim(1)));
    Convolution unpooled =
        new Convolution(window, filters, x, bias, epilogue, Pooling.NONE, results);
    return Step.inOrder(
        unpooled.indirect(call, backend, byTiles),
        SlidingPools.max(call, backend, pooling.over(window), results, y));
  }

  private Step indirect(Call call, Backend backend, boolean byTiles) {
    if (FourierConvolution.suits(this)) {
      return FourierConvolution.plan(call, backend, this);
    }
    return byTiles
        ? WinogradConvolution.plan(call, backend, this)
        : PatchRows.plan(call, backend, this);
  }

  /** Returns the cost per image and weight of a filter, if vectors run along the filters. */
  private double rowsCost(Backend backend) {
    int unit = backend.matrix(x.type()).columnUnit();
    // Each element of X and of Y is transposed once, and the patches are copied a run at a time.
    double moves =
        window.phases() / filters.taps
            + resultShare()
            + RUN_COST / (filters.channels * (double) window.last().kernel());
    return window.positions() * (roundUp(filters.count, unit) + 2 + MOVE_COST / 2.0 * moves);
  }

  /**
   * Returns that cost if vectors run along the positions. A tile of one vector takes as long as one
   * of two.
   */
  private double directCost(Backend backend) {
    int lanes = backend.windows(x.type()).lanes();
    Axis line = window.simplified().last();
    boolean byVectors = line.output() >= lanes && line.stride() <= 2;
    double perLine = LINE_COST + (byVectors ? 0 : line.output());
    double copies = window.phases() / filters.taps + resultShare();
    double run = roundUp(Math.max(window.positions(), 2 * lanes), lanes);
    double lines = window.positions() / (double) line.output();
    return run * roundUp(filters.count, filters.bank(0).width())
        + MOVE_COST * lines * perLine * copies;
  }

  /** Returns the results of one position, per weight of a filter. */
  private double resultShare() {
    return filters.count / (filters.depth() + 1.0);
  }

  private static double roundUp(int count, int unit) {
    return Math.ceil(count / (double) unit) * unit;
  }
}

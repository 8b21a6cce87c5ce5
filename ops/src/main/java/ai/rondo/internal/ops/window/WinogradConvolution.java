package ai.rondo.internal.ops.window;

import static ai.rondo.internal.kernel.WinogradKernels.RESULTS;
import static ai.rondo.internal.kernel.WinogradKernels.TERMS;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Room;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.kernel.WinogradKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.product.SplitStep;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;

/**
 * The 3×3 convolution of many channels, by Winograd's F(2×2, 3×3). Each of a tile's 16 terms is a
 * pointwise convolution over the tiles.
 *
 * <p>A result's last bits depend on where in its tile it lies. So this is used only if the window
 * reads beyond the end of both axes. In a stream it never does along time, where a delay line takes
 * the place of the padding, so the bits do not depend on how a sequence is cut.
 *
 * <p>The transforms subtract inputs from each other, which would turn an infinity into NaN. So an
 * image whose squares have no finite sum goes to the direct method, and so do such weights.
 */
final class WinogradConvolution extends SplitStep {
  /** With fewer channels or filters, the transforms cost more than the products save. */
  static final int FEWEST_CHANNELS = 16;

  /** The preferred size of a block's terms, at which they stay in the second-level cache. */
  private static final int TERM_ELEMENTS = 48 * 1024;

  private static final int SHORTEST_BLOCK = 48;
  private static final int CALL_FILTERS = 32;

  private final Convolution convolution;
  private final WindowKernels<Object> kernels;
  private final WinogradKernels<Object> transforms;
  private final ArrayKernels arrays;
  private final Filters filters;
  private final FilterBank bank;
  private final Tiling tiling;
  private final Pooling pooling;

  /** The window whose positions are those of Y. */
  private final Window stored;

  private final Stencil tile;
  private final Stencil byChannel;
  private final Buffer zeros;
  private final int callFilters;
  private final int parts;
  private final int partFilters;

  // The distances between the terms of two channels, and between two terms of the products.
  private final int channelStride;
  private final int termStride;

  // By task.
  private final Tiling.Block[] blocks;
  private final Segments[] outputs;
  private final int[][] poolOffsets;
  private final Buffer laidOut;
  private final Buffer terms;
  private final Buffer products;
  private final Buffer results;

  private WinogradConvolution(Call call, Backend backend, Convolution convolution) {
    super(call, backend.workers(), convolution.flops() / 2);
    this.convolution = convolution;
    ElementType type = convolution.x().type();
    kernels = backend.windows(type);
    transforms = backend.winograd();
    arrays = backend.arrays();
    filters = convolution.filters().transformed(call, backend);
    bank = filters.bank(0);
    pooling = convolution.pooling();
    stored = pooling.over(convolution.window());
    int channels = filters.channels;
    int wanted = Math.max(SHORTEST_BLOCK, TERM_ELEMENTS / TERMS / channels);
    Window tiles = tiles(convolution.window());
    tiling =
        new Tiling(tiles, Pooling.NONE, wanted, (double) TERMS * filters.count, kernels.lanes());
    tile = tiling.stencil(call, 1);
    int run = tiling.longestRun();
    callFilters =
        filters.areIntegers() ? Math.min(filters.count, Filters.ROUNDED_TOGETHER) : CALL_FILTERS;
    channelStride = TERMS * run + Room.LINE;
    termStride = callFilters * run + Room.LINE;
    terms = call.scratch(type, tasks(), Shapes.dimension((long) channels * channelStride));
    int[] offsets = new int[channels];
    Arrays.setAll(offsets, channel -> channel * channelStride);
    byChannel = new Stencil(offsets, 0);
    zeros = call.retained(type, TERMS, filters.count);
    int wantedParts = ceilDiv(ceilDiv(tasks(), convolution.x().dim(0)), tiling.blocks());
    partFilters = ceilDiv(ceilDiv(filters.count, wantedParts), CALL_FILTERS) * CALL_FILTERS;
    parts = ceilDiv(filters.count, partFilters);
    blocks = new Tiling.Block[tasks()];
    outputs = new Segments[tasks()];
    Arrays.setAll(blocks, task -> tiling.newBlock(call));
    Arrays.setAll(outputs, task -> new Segments(2 * run, pooling.size(1)));
    poolOffsets = new int[tasks()][pooling.size(0) * pooling.size(1)];
    int inputSize = Shapes.dimension((long) channels * tiling.plane() + kernels.lanes());
    laidOut = call.scratch(type, tasks(), inputSize);
    products = call.scratch(type, tasks(), TERMS * termStride);
    results = call.scratch(type, tasks(), callFilters * RESULTS * run);
  }

  /** Plans a convolution that this method {@link #suits}, whose pool is at most one tile. */
  static Step plan(Call call, Backend backend, Convolution whole) {
    WinogradConvolution tiled = new WinogradConvolution(call, backend, whole);
    Buffer x = call.scratch(whole.x().type(), Dimensions.with(whole.x().shape(), 0, 1));
    Buffer y = call.scratch(whole.y().type(), Dimensions.with(whole.y().shape(), 0, 1));
    Step direct =
        DirectConvolution.plan(
            call,
            backend,
            new Convolution(
                whole.window(),
                whole.filters(),
                x,
                whole.bias(),
                whole.epilogue(),
                whole.pooling(),
                y));
    Buffer squares = call.scratch(x.type(), whole.x().dim(0));
    Step mend =
        () -> {
          for (int image = 0; image < squares.size(); image++) {
            if (!Double.isFinite(squares.get(image))) {
              Runs.copy(whole.x().array(), image * x.size(), x.array(), 0, x.size());
              direct.run();
              Runs.copy(y.array(), 0, whole.y().array(), image * y.size(), y.size());
            }
          }
        };
    RunContext context = call.context();
    return () -> {
      Object images = whole.x().array();
      int n = x.size();
      tiled.arrays.foldRows(
          Fold.DOT, 1, squares.size(), n, images, 0, n, images, 0, n, squares.array(), 0);
      tiled.run();
      context.runLive(mend);
    };
  }

  /**
   * Returns whether this method can compute a convolution, and is quicker than the direct one. The
   * answer doesn't depend on the batch size.
   */
  static boolean suits(Backend backend, Convolution convolution) {
    Window window = convolution.window();
    Filters filters = convolution.filters();
    if (convolution.x().type() == ElementType.DOUBLE
        || !filters.isTame()
        || filters.groups != 1
        || Math.min(filters.channels, filters.count) < FEWEST_CHANNELS
        || window.rank() != 2
        || !looksAhead(window.axis(0))
        || !looksAhead(window.axis(1))) {
      return false;
    }
    int lanes = backend.windows(convolution.x().type()).lanes();
    return 2L * Math.max(tiles(window).positions(), lanes) + lanes <= window.positions();
  }

  private static boolean looksAhead(Axis axis) {
    return axis.kernel() == 3
        && axis.stride() == 1
        && axis.dilation() == 1
        && axis.source(axis.output() - 1, 2) >= axis.input();
  }

  /** Returns the window whose positions are the tiles, and whose taps are their inputs. */
  private static Window tiles(Window window) {
    Axis[] axes = new Axis[2];
    for (int i = 0; i < axes.length; i++) {
      Axis axis = window.axis(i);
      axes[i] = new Axis(axis.input(), 4, 2, 1, axis.before(), 0, ceilDiv(axis.output(), 2));
    }
    return new Window(axes);
  }

  @Override
  protected int pieces() {
    return convolution.x().dim(0) * tiling.blocks() * parts;
  }

  @Override
  protected void compute(int piece, int task) {
    int image = piece / parts / tiling.blocks();
    Tiling.Block block = blocks[task];
    block.moveTo(piece / parts % tiling.blocks());
    listOutputs(block, outputs[task], poolOffsets[task]);
    int n = block.run();
    int channels = filters.channels;
    int inputsAt = task * laidOut.dim(1);
    int termsAt = task * terms.dim(1);
    if (block.isPadded()) {
      arrays.fill(0, laidOut.array(), inputsAt, channels * tiling.plane());
    }
    int xAt = image * channels * convolution.window().plane();
    kernels.copy(block.inputs, channels, convolution.x().array(), xAt, laidOut.array(), inputsAt);
    transforms.spread(
        tile, n, channels, laidOut.array(), inputsAt, terms.array(), termsAt, channelStride);
    int begin = piece % parts * partFilters;
    int end = Math.min(filters.count, begin + partFilters);
    for (int first = begin; first < end; first += callFilters) {
      checkCancelled();
      finish(task, image, first, Math.min(callFilters, end - first), n);
    }
  }

  /** Takes the task's terms to some channels of Y. */
  private void finish(int task, int image, int first, int count, int n) {
    int productsAt = task * products.dim(1);
    int resultsAt = task * results.dim(1);
    for (int term = 0; term < TERMS; term++) {
      kernels.correlate(
          byChannel,
          n,
          bank,
          term * filters.count + first,
          count,
          filters.weights(),
          zeros.array(),
          terms.array(),
          task * terms.dim(1) + term * n,
          products.array(),
          productsAt + term * termStride,
          n);
    }
    Buffer given = convolution.bias();
    Object bias = (given != null ? given : zeros).array();
    transforms.gather(
        n,
        count,
        products.array(),
        productsAt,
        termStride,
        bias,
        first,
        results.array(),
        resultsAt);
    convolution.epilogue().applyInPlace(arrays, results.array(), resultsAt, count * RESULTS * n);
    int yAt = (image * filters.count + first) * stored.positions();
    Pooling.store(
        kernels,
        outputs[task],
        poolOffsets[task],
        count,
        results.array(),
        resultsAt,
        convolution.y().array(),
        yAt);
  }

  /** Lists the block's lines of Y, less what lies beyond an odd height or width. */
  private void listOutputs(Tiling.Block block, Segments lines, int[] offsets) {
    int tall = pooling.size(0);
    int wide = pooling.size(1);
    int secondLine = 2 * block.run();
    for (int tap = 0; tap < offsets.length; tap++) {
      offsets[tap] = tap / wide * secondLine + tap % wide;
    }
    int width = stored.axis(1).output();
    int top = 2 * block.first(0) / tall;
    int left = 2 * block.first(1) / wide;
    int height = Math.min(2 * block.extent(0) / tall, stored.axis(0).output() - top);
    int count = Math.min(2 * block.extent(1) / wide, width - left);
    lines.clear(RESULTS * block.run(), stored.positions());
    for (int line = 0; line < height && count > 0; line++) {
      int from = line * tall % 2 * secondLine + line * tall / 2 * 2 * tiling.pitch(0);
      lines.add(from, (top + line) * width + left, count);
    }
  }
}

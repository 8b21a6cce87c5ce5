package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.product.SplitStep;
import ai.rondo.internal.tensor.Shapes;

/**
 * Slides a window with vectors along its positions. For each block of a {@link Tiling} it lays out
 * the input, lets a subclass combine the taps, and copies the results to their places.
 *
 * <p>X is [groups, channels, plane] and Y is [groups, filters, positions], with the groups of all
 * images counted together. A pool's group is one channel and one filter.
 */
abstract class SlidingStep extends SplitStep {
  /**
   * The window, and the tensors that it reads and writes.
   *
   * @param channels the input channels in one group
   * @param filters the output channels in one group
   * @param padding the value of the elements around X
   */
  record Slide(
      Window window,
      Buffer x,
      int channels,
      Buffer y,
      int filters,
      double padding,
      Pooling pooling) {
    long flops() {
      return 2L * planes() * window.positions() * channels * window.taps();
    }

    /** Returns the channels of all images of Y. */
    int planes() {
      return y.size() / pooling.over(window).positions();
    }
  }

  /** The preferred size of a block's input, at which it stays in the second-level cache. */
  private static final int INPUT_ELEMENTS = 1 << 15;

  /** The preferred size of one call's results, at which they stay in that cache too. */
  private static final int RESULT_ELEMENTS = 1 << 14;

  /** The most multiply-adds between checks for cancellation: some milliseconds. */
  private static final int CALL_WORK = 1 << 25;

  /** The most weights for one call, which rereads them from the second-level cache. */
  private static final int WEIGHT_ELEMENTS = 1 << 16;

  /**
   * If a filter has more weights than this, one call takes at least {@link #DEEP_FILTERS} of them,
   * so that they share the input that they read.
   */
  private static final int SHALLOW = 32;

  private static final int DEEP_FILTERS = 32;

  private static final int SHORTEST_BLOCK = 96;

  /** Channels that are a multiple of this apart evict each other from the first-level cache. */
  private static final int CLASHING_PLANE = 256;

  /** The cost of moving one element, measured in operations of the vectorised matrix product. */
  static final int MOVE_COST = 8;

  final WindowKernels<Object> kernels;
  final ArrayKernels arrays;
  final Stencil stencil;

  /** Whether the window is pointwise, and X is laid out as it should be already. */
  private final boolean readsInPlace;

  private final Slide slide;
  private final Tiling tiling;
  private final Tiling.Block[] blocks;
  private final int groups;

  /** One piece of work takes several small groups, or a part of the filters of one large group. */
  private final int pieceGroups;

  private final int parts;
  private final int partFilters;
  private final int callFilters;
  private final Buffer laidOut;
  final Buffer results;
  private final int[] poolOffsets;

  /**
   * Plans for a Y that isn't empty.
   *
   * @param rounds whether each call rounds its input to integers, and so should take many filters
   */
  SlidingStep(Call call, Backend backend, Slide slide, boolean rounds) {
    super(call, backend.workers(), slide.flops() + (long) MOVE_COST * slide.x().size());
    this.slide = slide;
    Window window = slide.window();
    int filters = slide.filters();
    kernels = backend.windows(slide.x().type());
    arrays = backend.arrays();
    double work = (double) filters * window.taps();
    tiling = new Tiling(window, slide.pooling(), blockPositions(slide), work, kernels.lanes());
    poolOffsets = tiling.poolOffsets();
    readsInPlace =
        window.rank() == 1
            && window.last().isIdentity()
            && window.plane() % kernels.lanes() == 0
            && window.plane() % CLASHING_PLANE != 0
            && slide.pooling().isNone();
    stencil = readsInPlace ? inPlace(call, slide) : tiling.stencil(call, slide.channels());
    blocks = new Tiling.Block[tasks()];
    for (int task = 0; task < blocks.length; task++) {
      blocks[task] = tiling.newBlock(call);
    }
    groups = slide.planes() / filters;
    int run = tiling.longestRun();
    long depth = stencil.offsets().length + 1L;
    int rows =
        Math.max(
            RESULT_ELEMENTS / run,
            rounds
                ? Math.min(filters, Filters.ROUNDED_TOGETHER)
                : depth > SHALLOW && filters > 1 ? DEEP_FILTERS : 1);
    long callRows =
        rounds ? rows : Math.min(rows, Math.min(CALL_WORK / run, WEIGHT_ELEMENTS) / depth);
    long fitting = Math.min(callRows / filters, RESULT_ELEMENTS / (1 + stencil.groupSize()));
    pieceGroups = (int) Math.max(1, Math.min(fitting, ceilDiv(groups, tasks())));
    int wantedParts = pieceGroups > 1 ? 1 : ceilDiv(ceilDiv(tasks(), groups), tiling.blocks());
    partFilters = Math.min(filters, inBundles(ceilDiv(filters, wantedParts)));
    parts = ceilDiv(filters, partFilters);
    callFilters =
        pieceGroups > 1
            ? pieceGroups * filters
            : Math.min(partFilters, inBundles((int) Math.max(1, callRows)));
    // A run is rounded up to whole vectors, which may read a little beyond the last channel.
    int inputSize = Shapes.dimension((long) pieceGroups * stencil.groupSize() + kernels.lanes());
    laidOut = call.scratch(slide.x().type(), tasks(), readsInPlace ? 0 : inputSize);
    results = call.scratch(slide.x().type(), tasks(), callFilters, run);
  }

  private static Stencil inPlace(Call call, Slide slide) {
    call.context().charge((long) Integer.BYTES * slide.channels());
    int[] offsets = new int[slide.channels()];
    for (int channel = 0; channel < offsets.length; channel++) {
      offsets[channel] = channel * slide.window().plane();
    }
    return new Stencil(offsets, offsets.length * slide.window().plane());
  }

  private static int blockPositions(Slide slide) {
    Window window = slide.window();
    int rows = Math.min(slide.filters(), 4 * FilterBank.BUNDLE);
    double channels = Math.max(1, slide.channels());
    double byInput = INPUT_ELEMENTS / (channels * window.phases());
    double byWork = CALL_WORK / (channels * window.taps() * rows);
    double byResults = RESULT_ELEMENTS / Math.max(4.0, rows);
    return (int) Math.max(SHORTEST_BLOCK, Math.min(byResults, Math.min(byInput, byWork)));
  }

  private static int inBundles(int filters) {
    return Shapes.dimension((long) ceilDiv(filters, FilterBank.BUNDLE) * FilterBank.BUNDLE);
  }

  /**
   * Computes a block of consecutive channels of Y, from the laid-out group of the first. It may use
   * the {@link #results} from {@code resultsAt} on, for a run per channel.
   */
  abstract void produce(Tiling.Block block, int first, int count, Object x, int xAt, int resultsAt);

  /** Takes runs of {@link #results} to their places in Y. */
  final void store(Tiling.Block block, int first, int count, int resultsAt) {
    int yAt = first * block.outputs.targetPlane();
    Object y = slide.y().array();
    Pooling.store(kernels, block.outputs, poolOffsets, count, results.array(), resultsAt, y, yAt);
  }

  @Override
  protected final int pieces() {
    return tiling.blocks() * ceilDiv(groups, pieceGroups) * parts;
  }

  @Override
  protected final void compute(int piece, int task) {
    int blockPieces = ceilDiv(groups, pieceGroups) * parts;
    Tiling.Block block = blocks[task];
    block.moveTo(piece / blockPieces);
    int group = piece % blockPieces / parts * pieceGroups;
    int groupCount = Math.min(pieceGroups, groups - group);

    int xAt = group * slide.channels() * slide.window().plane();
    Object inputs = readsInPlace ? slide.x().array() : laidOut.array();
    int inputsAt = readsInPlace ? xAt + block.first(0) : task * laidOut.dim(1);
    if (block.isPadded()) {
      arrays.fill(slide.padding(), inputs, inputsAt, groupCount * stencil.groupSize());
    }
    if (!readsInPlace) {
      kernels.copy(
          block.inputs, groupCount * slide.channels(), slide.x().array(), xAt, inputs, inputsAt);
    }
    int filters = slide.filters();
    int resultsAt = task * callFilters * results.dim(2);
    int begin = group * filters + piece % parts * partFilters;
    int end = begin + Math.min(groupCount * partFilters, (group + groupCount) * filters - begin);
    for (int first = begin, count; first < end; first += count) {
      if (first > begin) {
        checkCancelled();
      }
      count = Math.min(callFilters, end - first);
      produce(block, first, count, inputs, inputsAt, resultsAt);
    }
  }
}

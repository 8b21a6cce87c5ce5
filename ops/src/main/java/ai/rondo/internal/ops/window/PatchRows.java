package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Transposer;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.ops.product.SplitStep;
import java.util.Arrays;

/**
 * The convolution for few positions, as in models that take a frame at a time. Each position's
 * patch of X is a row, and the filters are the packed columns, so vectors run across output
 * channels.
 */
final class PatchRows extends SplitStep {
  private static final int MOST_ROWS = 48;

  private final Window window;
  private final Filters filters;

  /** X as [images · groups, plane, channels], in which a line of a patch is one run. */
  private final Buffer x;

  private final Convolution convolution;

  /** The taps before this one see only padding, and are left out of the product. */
  private final int firstTap;

  /** The weights of a filter, without the taps at either end that see only padding. */
  private final int depth;

  private final ArrayKernels arrays;
  private final Multiplier[] multipliers;
  private final PackedMatrix[] packed;
  private final Taps[] lines;
  private final int rows;
  private final int blockRows;
  private final int blocks;
  private final Buffer patches;
  private final Buffer sums;

  static Step plan(Call call, Backend backend, Convolution convolution) {
    Buffer x = convolution.x();
    int channels = convolution.filters().channels;
    int plane = convolution.window().plane();
    if (channels == 1 || plane == 1) {
      return new PatchRows(call, backend, convolution, x);
    }
    Buffer last = call.scratch(x.type(), x.dim(0) * convolution.filters().groups, plane, channels);
    return Step.inOrder(
        StridedCopy.packing(last.shape(), new int[] {channels * plane, 1, plane})
            .step(x, 0, last, 0),
        new PatchRows(call, backend, convolution, last));
  }

  private PatchRows(Call call, Backend backend, Convolution convolution, Buffer channelsLast) {
    super(call, backend.workers(), convolution.flops());
    window = convolution.window().simplified();
    filters = convolution.filters();
    x = channelsLast;
    this.convolution = convolution;
    firstTap = window.firstLiveTap();
    depth = Math.max(0, window.lastLiveTap() + 1 - firstTap) * filters.channels;
    arrays = backend.arrays();
    packed = filters.packed(call);
    lines = Taps.forTasks(call, window.lines(), tasks());
    rows = convolution.x().dim(0) * window.positions();
    blockRows = Math.min(MOST_ROWS, ceilDiv(rows, tasks()));
    blocks = ceilDiv(rows, blockRows);
    patches = call.scratch(x.type(), tasks(), blockRows, depth);
    sums = call.scratch(x.type(), tasks(), blockRows, filters.count);
    MatrixKernels matrix = backend.matrix(x.type());
    multipliers = new Multiplier[tasks()];
    Arrays.setAll(
        multipliers, task -> matrix.multiplier(blockRows, filters.count, call.kernelScratch()));
  }

  @Override
  protected int pieces() {
    return filters.groups * blocks;
  }

  @Override
  protected void compute(int piece, int task) {
    int group = piece / blocks;
    int first = piece % blocks * blockRows;
    int height = Math.min(blockRows, rows - first);
    int positions = window.positions();
    int count = filters.count;
    int patchesAt = task * blockRows * depth;
    int sumsAt = task * blockRows * count;
    Runs.clear(patches.array(), patchesAt, height * depth);
    for (int row = first; row < first + height; row++) {
      int xAt = (row / positions * filters.groups + group) * filters.channels * window.plane();
      gather(lines[task], xAt, row % positions, patchesAt + (row - first) * depth);
    }
    Buffer bias = convolution.bias();
    multipliers[task]
        .left(patches.array(), patchesAt, depth)
        .start(bias == null ? null : bias.array(), group * count, 0)
        .result(sums.array(), sumsAt, count)
        .depthRange(depth == 0 ? 0 : firstTap * filters.channels, depth)
        .multiply(height, packed[group]);
    convolution.epilogue().applyInPlace(arrays, sums.array(), sumsAt, height * count);
    Object y = convolution.y().array();
    if (positions == 1) {
      Runs.copyRows(
          height,
          count,
          sums.array(),
          sumsAt,
          count,
          y,
          (first * filters.groups + group) * count,
          filters.groups * count);
      return;
    }
    for (int row = first; row < first + height; ) {
      int run = Math.min(positions - row % positions, first + height - row);
      int from = sumsAt + (row - first) * count;
      int to = (row / positions * filters.groups + group) * count * positions + row % positions;
      Transposer.transpose(run, count, sums.array(), from, count, y, to, positions);
      row += run;
    }
  }

  /** Copies one position's patch, [taps, channels], but for its padding. */
  private void gather(Taps line, int xAt, int position, int patchAt) {
    Axis axis = window.last();
    int channels = filters.channels;
    int column = position % axis.output();
    int first = axis.firstTap(column);
    int live = axis.endTap(column) - first;
    boolean oneRun = axis.dilation() == 1;
    line.moveTo(position / axis.output());
    for (int i = 0; i < line.count() && live > 0; i++) {
      int to = patchAt + (line.number(i) * axis.kernel() + first - firstTap) * channels;
      int from =
          xAt + (line.source(i) * axis.input() + (int) axis.source(column, first)) * channels;
      Runs.copyRows(
          oneRun ? 1 : live,
          oneRun ? live * channels : channels,
          x.array(),
          from,
          axis.dilation() * channels,
          patches.array(),
          to,
          channels);
    }
  }
}

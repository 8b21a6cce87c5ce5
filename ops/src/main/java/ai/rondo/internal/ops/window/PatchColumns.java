package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The convolution for many positions. The filters are rows, and the patches of a block of positions
 * are packed as columns, so vectors run along Y. A pointwise window packs X as it is.
 */
final class PatchColumns extends Convolution {
  /** The size of a block's patches to aim for, so that they stay cached. */
  private static final int BLOCK_ELEMENTS = 8192;

  /** Blocks are multiples of this many positions, which whole tiles cover at every vector width. */
  private static final int BLOCK_UNIT = 64;

  private final Multiplier[] multipliers;
  private final ArrayKernels<Object> arrays;
  private final Taps[] lines;
  private final int blockWidth;
  private final int blocks;
  private final @Nullable Buffer patches;
  private final PackedMatrix[] packed;

  PatchColumns(Call call, Backend backend, Operands operands) {
    super(call, backend, operands);
    MatrixKernels matrix = backend.matrix(x.type());
    arrays = backend.arrays(x.type());
    lines = Taps.forTasks(call, window.lines(), tasks());
    int units = Math.max(1, BLOCK_ELEMENTS / BLOCK_UNIT / Math.max(depth, filters.count));
    blockWidth = Math.min(window.positions(), units * BLOCK_UNIT);
    blocks = ceilDiv(window.positions(), blockWidth);
    patches = window.isPointwise() ? null : call.scratch(x.type(), tasks(), depth, blockWidth);
    packed = new PackedMatrix[tasks()];
    multipliers = new Multiplier[tasks()];
    Arrays.setAll(packed, task -> matrix.temporary(depth, blockWidth, call.kernelScratch()));
    Arrays.setAll(
        multipliers, task -> matrix.multiplier(filters.count, blockWidth, call.kernelScratch()));
  }

  @Override
  protected int pieces() {
    return batch * filters.groups * blocks;
  }

  @Override
  protected void compute(int piece, int task) {
    int image = piece / blocks / filters.groups;
    int group = piece / blocks % filters.groups;
    int first = piece % blocks * blockWidth;
    int positions = window.positions();
    int width = Math.min(blockWidth, positions - first);
    int xAt = inputAt(image, group);
    PackedMatrix columns = packed[task].resize(depth, width);
    if (patches == null) {
      columns.pack(x.array(), xAt + first, positions, 1);
    } else {
      int patchesAt = task * depth * blockWidth;
      unfold(lines[task], xAt, first, width, patches.array(), patchesAt);
      columns.pack(patches.array(), patchesAt, width, 1);
    }
    int firstFilter = group * filters.count;
    int yAt = outputAt(image, group) + first;
    int rowsAt = firstFilter * filters.depth() + firstTap * filters.channels;
    multipliers[task]
        .left(filters.rows(), rowsAt, filters.depth())
        .startByRow(bias == null ? null : bias.array(), firstFilter)
        .result(y.array(), yAt, positions)
        .multiply(filters.count, columns);
  }

  /** Writes the patches of a run of positions as [taps, channels, width], a line at a time. */
  private void unfold(Taps line, int xAt, int first, int width, Object target, int targetAt) {
    Axis axis = window.last();
    int channels = filters.channels;
    arrays.fill(0, target, targetAt, depth * width);
    for (int l = first / axis.output(); l * axis.output() < first + width; l++) {
      int shift = l * axis.output() - first;
      line.moveTo(l);
      for (int t = 0; t < axis.kernel(); t++) {
        int begin = Math.max(axis.firstPosition(t), -shift);
        int count = Math.min(axis.endPosition(t), width - shift) - begin;
        for (int i = 0; i < line.count() && count > 0; i++) {
          int from = xAt + line.source(i) * axis.input() + (int) axis.source(begin, t);
          int to =
              targetAt
                  + (line.number(i) * axis.kernel() + t - firstTap) * channels * width
                  + shift
                  + begin;
          for (int c = 0; c < channels; c++) {
            Runs.copy(
                x.array(),
                from + c * window.plane(),
                axis.stride(),
                target,
                to + c * width,
                1,
                count);
          }
        }
      }
    }
  }
}

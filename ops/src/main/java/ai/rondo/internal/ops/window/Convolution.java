package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.product.SplitStep;
import ai.rondo.internal.tensor.Storage;
import org.jspecify.annotations.Nullable;

/** Y = X ∗ filters + bias, for fixed shapes. Subclasses are the ways of computing it. */
abstract class Convolution extends SplitStep {
  /**
   * What is convolved: X is [batch, groups · channels, plane], Y [batch, groups · filters,
   * positions].
   */
  record Operands(Window window, Filters filters, Buffer x, @Nullable Buffer bias, Buffer y) {
    long flops() {
      return 2L * y.size() * filters.depth();
    }
  }

  /** The multiply-adds of the vector product in the time that one element is moved by itself. */
  private static final int MOVE_COST = 24;

  final Window window;
  final Filters filters;
  final Buffer x;
  final @Nullable Buffer bias;
  final Buffer y;
  final int batch;

  /** The taps before this one see only padding, and are left out of the product. */
  final int firstTap;

  /**
   * The part of a filter's row that is left, without the taps at either end that see only padding.
   */
  final int depth;

  Convolution(Call call, Backend backend, Operands operands) {
    super(call, backend.workers(), operands.flops());
    window = operands.window();
    filters = operands.filters();
    x = operands.x();
    bias = operands.bias();
    y = operands.y();
    batch = x.dim(0);
    firstTap = window.firstLiveTap();
    depth = Math.max(0, window.lastLiveTap() + 1 - firstTap) * filters.channels;
  }

  /** Chooses the way that should be quickest. */
  static Step plan(Call call, Backend backend, Operands operands) {
    call.flops(operands.flops());
    if (operands.y().size() == 0) {
      return Step.NONE;
    }
    Filters filters = operands.filters();
    if (filters.channels == 1 && filters.count < 4) {
      return new Depthwise(call, backend, operands);
    }
    // Whichever of the two runs along the panels is padded to their width. Patches as rows are
    // gathered, and their results scattered, an element at a time; as columns, a line at a time.
    int panel = backend.matrix(operands.x().type()).columnUnit();
    double positions = operands.window().positions();
    double moved = MOVE_COST * (1 + filters.count / (filters.depth() + 1.0));
    double lines = positions / operands.window().last().output();
    double asRows = positions * (Math.ceil(filters.count / (double) panel) * panel + moved);
    double asColumns = Math.ceil(positions / panel) * panel * filters.count + 16 * lines * moved;
    return asRows < asColumns
        ? new PatchRows(call, backend, operands)
        : new PatchColumns(call, backend, operands);
  }

  /** Returns where the channels of an image's group start in X. */
  final int inputAt(int image, int group) {
    return (image * filters.groups + group) * filters.channels * window.plane();
  }

  /** Returns where the channels of an image's group start in Y. */
  final int outputAt(int image, int group) {
    return (image * filters.groups + group) * filters.count * window.positions();
  }

  final double biasOf(int filter) {
    return bias == null ? 0 : Storage.get(bias.array(), filter);
  }
}

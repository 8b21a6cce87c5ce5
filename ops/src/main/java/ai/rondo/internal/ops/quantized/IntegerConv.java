package ai.rondo.internal.ops.quantized;

import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.product.SplitStep;
import ai.rondo.internal.ops.window.BytePatches;
import ai.rondo.internal.ops.window.ConvAttributes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** ConvInteger and QLinearConv, as products of patches, which are rows, with filters. */
public final class IntegerConv implements Operator {
  private static final int BLOCK_POSITIONS = 96;

  private final Ports ports;
  private final Workers workers;
  private final ConvAttributes attributes;
  private final ByteWeights filters;

  public IntegerConv(NodeDefinition node, Ports ports) {
    this.ports = ports;
    workers = node.backend().workers();
    attributes = new ConvAttributes(node.attributes());
    filters = new ByteWeights(node, ports.of("B"), this::layOut);
  }

  private ByteWeights.Stack layOut(int[] w) {
    attributes.checkFilters(w);
    int groups = attributes.groups;
    return new ByteWeights.Stack(groups, Shapes.size(w, 1, w.length), w[0] / groups, true);
  }

  @Override
  public RowAxes rowAxes(Call call) {
    return RowAxes.FIRST;
  }

  @Override
  public Step prepare(Call call) {
    Buffer w = call.input(ports.of("B"));
    BytePatches patches = new BytePatches(call, attributes, call.input(0), w);
    Scales input = ports.scales(call, "a", 1, 1);
    Scales output = ports.scales(call, "y", 1, 1);
    Buffer zero = output.zeros().buffer();
    Buffer y =
        call.output(0, zero == null ? ElementType.INT32 : zero.type(), patches.outputShape());
    ByteWeights.Stack stack = filters.stack(call);
    call.flops((long) (2.0 * y.size() * stack.depth()));
    if (y.size() == 0) {
      return Step.NONE;
    }
    Scales scales =
        new Scales(
            byFilter(call, "b_scale", "w_scale", stack),
            byFilter(call, "b_zero_point", "w_zero_point", stack));
    Lines biases = byFilter(call, "C", "B", stack);
    ByteWeights.Bound bound = filters.bind(call, scales, biases.buffer() == null ? null : biases);
    return Step.inOrder(bound::refresh, new Blocks(call, patches, bound, input, output, y));
  }

  private Lines byFilter(Call call, String port, String name, ByteWeights.Stack stack) {
    Lines lines = new Lines(call, ports.of(port), name, stack.count(), stack.columns());
    Buffer given = lines.buffer();
    int all = stack.count() * stack.columns();
    if (given != null) {
      given.check(name, given.size() == 1 || given.size() == all, "one element or %s", all);
    }
    return lines;
  }

  /** Computes a block of positions of one image and group at a time, and writes it transposed. */
  private final class Blocks extends SplitStep {
    private final Buffer x;
    private final BytePatches patches;
    private final ByteWeights.Bound weights;
    private final Scales input;
    private final Scales output;
    private final Buffer y;
    private final @Nullable Levels levels;
    private final int height;
    private final int blocks;
    private final ByteMultiplier[] multipliers = new ByteMultiplier[tasks()];
    private final Buffer rows;
    private final Buffer sums;

    Blocks(
        Call call,
        BytePatches patches,
        ByteWeights.Bound weights,
        Scales input,
        Scales output,
        Buffer y) {
      super(call, workers, (long) y.size() * weights.stack.depth());
      this.x = call.input(0);
      this.patches = patches;
      this.weights = weights;
      this.input = input;
      this.output = output;
      this.y = y;
      int depth = weights.stack.depth();
      int columns = weights.stack.columns();
      levels = y.type() == ElementType.INT32 ? null : Levels.of(y.type());
      height = Math.min(BLOCK_POSITIONS, patches.positions());
      blocks = ceilDiv(patches.positions(), height);
      Arrays.setAll(
          multipliers,
          task -> filters.kernels.multiplier(height, depth, columns, call.backEndScratch()));
      rows = call.scratch(x.type(), tasks(), height, depth);
      sums =
          call.scratch(
              levels == null ? ElementType.INT32 : ElementType.FLOAT, tasks(), height, columns);
    }

    @Override
    protected int pieces() {
      return x.dim(0) * weights.stack.count() * blocks;
    }

    @Override
    protected void compute(int piece, int task) {
      int depth = weights.stack.depth();
      int columns = weights.stack.columns();
      int slab = piece / blocks;
      int group = slab % weights.stack.count();
      int first = piece % blocks * height;
      int count = Math.min(height, patches.positions() - first);
      int rowsAt = task * height * depth;
      int sumsAt = task * height * columns;
      int zero = input.zero(0, 0);

      patches.gather(slab, first, count, (byte) zero, rows.bytes(), rowsAt);
      ByteMultiplier multiplier =
          multipliers[task]
              .left(rows.array(), rowsAt, depth)
              .zero(x.type() == ElementType.INT8, zero);
      if (levels == null) {
        multiplier.result(sums.longs(), sumsAt, columns);
      } else {
        multiplier.result(sums.floats(), sumsAt, columns, input.scale(0, 0));
      }
      multiplier.multiply(count, weights.matrix(group), weights.terms(group));
      for (int j = 0; j < columns; j++) {
        write(sumsAt + j, columns, (slab * columns + j) * patches.positions() + first, count);
      }
    }

    /** Writes a column of the sums to a run of Y. */
    private void write(int from, int step, int to, int count) {
      if (levels != null) {
        levels.quantize(
            sums.floats(), from, step, output.scale(0, 0), output.zero(0, 0), y, to, count);
      } else {
        Runs.copy(sums.array(), from, step, y.array(), to, 1, count);
      }
    }
  }
}

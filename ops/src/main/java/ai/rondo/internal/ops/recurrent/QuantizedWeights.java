package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.DynamicRanges;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.ops.quantized.ByteWeights;
import ai.rondo.internal.ops.quantized.Lines;
import ai.rondo.internal.ops.quantized.Scales;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * DynamicQuantizeLSTM's W or R, whose products quantise their other operand first. X has one range
 * for the whole run, and h has one for each step and direction, over the whole batch.
 */
final class QuantizedWeights implements ForwardOperator.Binder {
  /** The position of W_scale, which W_zero_point, R_scale and R_zero_point follow. */
  private static final int FIRST_SCALE = 8;

  private final Input input;
  private final ByteWeights weights;

  QuantizedWeights(NodeDefinition node, Input input) {
    this.input = input;
    weights = new ByteWeights(node, Kind.LSTM.inputs().indexOf(input), ByteWeights.Stack::of);
  }

  @Override
  public Projection.Source bind(Call call, Operands operands) {
    int position = FIRST_SCALE + (input == Input.W ? 0 : 2);
    ByteWeights.Stack stack = weights.stack(call);
    Scales scales =
        new Scales(
            Lines.ofEachMatrix(call, position, input + "_scale", stack.count(), stack.columns()),
            Lines.ofEachMatrix(
                call, position + 1, input + "_zero_point", stack.count(), stack.columns()));
    return new Bound(operands, weights.bind(call, scales, null), call.wants(0), call.lanes());
  }

  private final class Bound implements Projection.Source {
    private final Operands operands;
    private final ByteWeights.Bound matrices;
    private final boolean givesY;
    private final int lanes;
    private final DynamicRanges inputRanges;
    private final List<Product> products = new ArrayList<>();

    Bound(Operands operands, ByteWeights.Bound matrices, boolean givesY, int lanes) {
      this.lanes = lanes;
      this.operands = operands;
      this.matrices = matrices;
      this.givesY = givesY;
      this.inputRanges = newRanges();
    }

    private DynamicRanges newRanges() {
      return DynamicRanges.in(operands.scratch, lanes, operands.sizes.batch / lanes);
    }

    @Override
    public int parts() {
      return 1;
    }

    @Override
    public void refresh() {
      matrices.refresh();
      for (int i = 0; i < products.size(); i++) {
        products.get(i).rangedRows = operands.sizes.batch;
      }
      if (input == Input.W) {
        measureInputs();
      }
    }

    @Override
    public Projection projection(Track track, int part, boolean everyStep) {
      Product product = new Product(track, everyStep ? track.rows : track.blockSteps * track.rows);
      products.add(product);
      return product;
    }

    /** Padding up to the longest row counts, as in onnxruntime, unless it is not finite. */
    private void measureInputs() {
      Sizes sizes = operands.sizes;
      Object x = operands.get(Input.X).array();
      int n = sizes.features;
      int steps = sizes.batch == 0 ? 0 : operands.schedule.length(0);
      weights.kernels.widen(inputRanges.clear(), steps * sizes.batch, n, x, 0, n);
      if (!operands.schedule.hasPadding() || Float.isFinite(inputRanges.scale(0))) {
        return;
      }
      inputRanges.clear();
      for (int rank = 0; rank < sizes.batch; rank++) {
        weights.kernels.widen(
            inputRanges,
            operands.schedule.length(rank),
            n,
            x,
            operands.schedule.row(rank) * n,
            sizes.batch * n);
      }
    }

    /** One direction's product. */
    private final class Product implements Projection {
      private final int direction;
      private final ByteMultiplier multiplier;
      private final DynamicRanges ranges = input == Input.W ? inputRanges : newRanges();

      /**
       * The rows whose h enters the next range. As in onnxruntime, a row that has ended counts for
       * one more step or, if Y is not asked for, for all the steps that follow.
       */
      private int rangedRows;

      Product(Track track, int rows) {
        direction = track.direction;
        multiplier =
            weights.kernels.multiplier(
                rows, matrices.stack.depth(), matrices.stack.columns(), operands.scratch);
      }

      @Override
      public void multiply(int rows, Rows a, int from, @Nullable Rows start, Rows c, int to) {
        if (input == Input.R) {
          weights.kernels.widen(
              ranges.clear(),
              rangedRows,
              matrices.stack.depth(),
              a.array(),
              a.at(0) + from,
              a.stride);
          rangedRows = givesY ? rows : rangedRows;
        }
        if (start != null) {
          multiplier.start(start.array(), start.at(0) + to, start.stride);
        }
        multiplier
            .left(a.array(), a.at(0) + from, a.stride)
            .quantizedBy(ranges, 0)
            .result(c.array(), c.at(0) + to, c.stride, 1)
            .multiply(rows, matrices.matrix(direction), matrices.terms(direction));
      }
    }
  }
}

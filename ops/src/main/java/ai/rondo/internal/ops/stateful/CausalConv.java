package ai.rondo.internal.ops.stateful;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.ArrayKernels.Repeats;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * CausalConvWithState: each channel of X [N,C,T] is joined to its K − 1 frames of the past, and
 * filtered by its own K taps.
 *
 * <p>The work is done a block of channels at a time, with one element-wise pass for each tap.
 * Vectors run along time or, for a few steps, across the channels. Both give the same bits.
 */
public final class CausalConv implements Operator {
  /** From this many steps on, vectors run along time. */
  private static final int MANY_STEPS = 16;

  /** The elements in a block, which then stays in the cache. */
  private static final int BLOCK = 4096;

  private final Backend backend;
  private final boolean silu;

  /** Takes ONNX's node if {@code standard}, and else onnxruntime's. */
  public CausalConv(NodeDefinition node, boolean standard) {
    backend = node.backend();
    Attributes given = node.attributes();
    silu = !given.getChoice("activation", "none", "silu", "swish").equals("none");
    if (!standard) {
      AttentionRule.refuseStateWindow(given);
      if (given.getLong("ndim") != 1) {
        throw new UnsupportedModelException(
            "ndim is " + given.getLong("ndim") + ", and only 1 is supported");
      }
    }
  }

  /** Checks the inputs X, W, B and the past, and returns the shape of the state. */
  static int[] stateShape(Call call) {
    Buffer x = call.describe(0);
    x.check("input", x.rank() == 3, "[batch, channels, steps]");
    Buffer w = call.describe(1);
    boolean fits = w.rank() == 3 && w.dim(0) == x.dim(1) && w.dim(1) == 1 && w.dim(2) > 0;
    w.check("weight", fits, "[%s,1,taps] with at least one tap", x.dim(1));
    if (call.has(2)) {
      InputChecks.shaped("bias", call.describe(2), x.dim(1));
    }
    int[] shape = {x.dim(0), x.dim(1), w.dim(2) - 1};
    if (call.has(3)) {
      InputChecks.shaped("past_state", call.describe(3), shape);
    }
    return shape;
  }

  @Override
  public RowAxes rowAxes(Call call) {
    return new RowAxes(new int[] {0, RowAxes.NONE, RowAxes.NONE, 0}, new int[2]);
  }

  @Override
  public Step prepare(Call call) {
    call.useBackEnd();
    int[] shape = stateShape(call);
    Buffer x = call.input(0);
    Buffer past = call.optionalInput(3);
    Buffer y = call.output(0, x.type(), x.shape());
    Step keep = call.wants(1) ? keep(x, past, call.output(1, x.type(), shape)) : Step.NONE;
    if (y.size() == 0) {
      return keep;
    }
    // The taps are needed as [K,C].
    int[] tapShape = {shape[2] + 1, x.dim(1)};
    StridedCopy transpose = StridedCopy.packing(tapShape, new int[] {1, tapShape[0]});
    Buffer taps;
    Step arrange = Step.NONE;
    if (call.isFixed(1)) {
      float[] arranged = new float[Shapes.size(tapShape)];
      transpose.run(DenseTensor.from(call.valueOf(1)).array(), 0, arranged, 0);
      taps = call.resident(Tensor.wrap(arranged, tapShape));
    } else {
      taps = call.scratch(ElementType.FLOAT, tapShape);
      arrange = transpose.step(call.input(1), 0, taps, 0);
    }
    Buffer bias = call.optionalInput(2);
    Shares.Plan blocks = (first, end) -> new Blocks(call, x, past, taps, bias, y, first, end);
    long flops = 2L * y.size() * tapShape[0];
    return Step.inOrder(
        arrange, Shares.plan(call, backend.workers(), x.dim(1), flops, blocks), keep);
  }

  /** Plans the next state: what is left of the past, and then the last frames of X. */
  private static Step keep(Buffer x, @Nullable Buffer past, Buffer present) {
    if (present.size() == 0) {
      return Step.NONE;
    }
    int steps = x.dim(2);
    int held = present.dim(2);
    int fresh = Math.min(steps, held);
    int[] box = {present.size() / held, fresh};
    Step tail =
        new StridedCopy(box, new int[] {steps, 1}, new int[] {held, 1})
            .step(x, steps - fresh, present, held - fresh);
    if (fresh == held) {
      return tail;
    }
    // One shift moves all channels. What it takes from a neighbour, the tail then overwrites.
    Step shift =
        past == null
            ? () -> Runs.clear(present.array(), 0, present.size())
            : () -> Runs.copy(past.array(), steps, present.array(), 0, present.size() - steps);
    return Step.inOrder(shift, tail);
  }

  /** Filters some channels of every row. */
  private final class Blocks implements Step {
    private final ArrayKernels arrays = backend.arrays();
    private final RunContext context;
    private final Buffer x;
    private final @Nullable Buffer past;
    private final Buffer taps;
    private final @Nullable Buffer bias;
    private final Buffer y;
    private final int first;
    private final int end;
    private final int steps;
    private final int held;
    private final boolean alongTime;

    /** The channels in a block. The last block overlaps the one before, so all are alike. */
    private final int width;

    private final Buffer joined;
    private final Buffer sums;
    private final Buffer terms;
    private final StridedCopy joinPast;
    private final StridedCopy joinSteps;
    private final StridedCopy store;

    Blocks(
        Call call,
        Buffer x,
        @Nullable Buffer past,
        Buffer taps,
        @Nullable Buffer bias,
        Buffer y,
        int first,
        int end) {
      context = call.context();
      this.x = x;
      this.past = past;
      this.taps = taps;
      this.bias = bias;
      this.y = y;
      this.first = first;
      this.end = end;
      steps = x.dim(2);
      held = taps.dim(0) - 1;
      alongTime = steps >= MANY_STEPS;
      int length = Shapes.dimension((long) held + steps);
      int blocks = (end - first - 1) / Math.max(1, BLOCK / length) + 1;
      width = (end - first - 1) / blocks + 1;
      joined = call.scratch(ElementType.FLOAT, width, length);
      sums = call.scratch(ElementType.FLOAT, width, steps);
      terms = call.scratch(ElementType.FLOAT, width, steps);
      int[] strides = alongTime ? new int[] {length, 1} : new int[] {1, width};
      joinPast = StridedCopy.unpacking(new int[] {width, held}, strides);
      joinSteps = StridedCopy.unpacking(new int[] {width, steps}, strides);
      store = StridedCopy.packing(new int[] {width, steps}, new int[] {1, width});
    }

    @Override
    public void run() {
      if (past == null) {
        Runs.clear(joined.array(), 0, joined.size());
      }
      for (int row = 0; row < x.dim(0); row++) {
        for (int next = first; next < end; next += width) {
          int channel = Math.min(next, end - width);
          filter(channel, row * x.dim(1) + channel);
        }
      }
    }

    /** Filters the block that starts at a channel, which is this line of X. */
    private void filter(int channel, int line) {
      int frame = alongTime ? 1 : width;
      if (past != null) {
        joinPast.run(past.array(), line * held, joined.array(), 0);
      }
      joinSteps.run(x.array(), line * steps, joined.array(), held * frame);
      boolean direct = alongTime || steps == 1;
      Object s = (direct ? y : sums).array();
      int at = direct ? line * steps : 0;
      Object t = terms.array();
      int size = width * steps;
      int joinedRow = alongTime ? held + steps : width;
      byChannel(Op.MULTIPLY, joined.array(), 0, joinedRow, taps, channel, s, at);
      for (int tap = 1; tap <= held; tap++) {
        int weights = tap * x.dim(1) + channel;
        byChannel(Op.MULTIPLY, joined.array(), tap * frame, joinedRow, taps, weights, t, 0);
        arrays.map(Op.ADD, s, at, t, 0, s, at, size);
        context.checkCancelled();
      }
      if (bias != null) {
        byChannel(Op.ADD, s, at, alongTime ? steps : width, bias, channel, s, at);
      }
      if (silu) {
        arrays.map(Op.SIGMOID, 0, 0, s, at, t, 0, size);
        arrays.map(Op.MULTIPLY, s, at, t, 0, s, at, size);
      }
      if (!direct) {
        store.run(s, 0, y.array(), line * steps);
      }
    }

    /** Combines every step of a block with one number for each channel. */
    private void byChannel(
        Op op, Object a, int aAt, int aRow, Buffer numbers, int at, Object to, int toAt) {
      Repeats repeats = alongTime ? Repeats.SECOND : Repeats.NEITHER;
      int rows = alongTime ? width : steps;
      int n = alongTime ? steps : width;
      Object b = numbers.array();
      arrays.mapRows(
          op, 0, 0, repeats, rows, n, a, aAt, aRow, b, at, alongTime ? 1 : 0, to, toAt, n);
    }
  }
}

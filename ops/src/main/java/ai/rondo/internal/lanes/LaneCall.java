package ai.rondo.internal.lanes;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.ForwardingCall;
import ai.rondo.internal.operator.Lanes;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.operator.SubgraphRunner;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Prepares any operator for values in lanes, in the first of three ways that it allows:
 *
 * <ol>
 *   <li>If it has {@link RowAxes}, it sees one batch; see {@link RowCall}.
 *   <li>Otherwise it is prepared for one lane. A step that is a copy or a formula then takes the
 *       lanes as one more axis.
 *   <li>Any other step runs once for each lane, whose values are copied in and out.
 * </ol>
 */
public final class LaneCall extends ForwardingCall implements Lanes {
  /** A value of one lane, and the value of all lanes that it stands for. */
  private record Pair(Buffer lane, Buffer all) {}

  private static final String DIVERGENCE = "the streams differ in ";

  private final int lanes;
  private final Map<Integer, Pair> inputs = new HashMap<>();
  private final List<Pair> outputs = new ArrayList<>();
  private final List<Pair> lateOutputs = new ArrayList<>();

  /** By the memory of a lane's value: the value of all lanes, or null until one is needed. */
  private final IdentityHashMap<Buffer.Memory, @Nullable Buffer> stacks = new IdentityHashMap<>();

  /** Whether the outputs are fixed, and so have no lanes. */
  private boolean shapesOnly;

  private LaneCall(Call call, int lanes) {
    super(call);
    this.lanes = lanes;
  }

  /** Prepares a node of which some input is not fixed. */
  public static Step prepare(Operator operator, Call call, int lanes) {
    LaneCall one = new LaneCall(call, lanes);
    RowAxes axes = operator.rowAxes(one);
    boolean joins = axes != null;
    for (int input = 0; axes != null && input < call.inputCount(); input++) {
      int axis = axes.ofInput(input);
      joins &=
          axis == RowAxes.NONE
              ? call.isFixed(input)
              : !call.has(input) || axis < one.describe(input).rank();
    }
    if (axes != null && joins) {
      return new RowCall(call, axes, lanes).prepare(operator);
    }
    Step step = operator.prepare(one);
    if (step == Step.NONE || one.shapesOnly) {
      return step;
    }
    return step.hasLaneForm() ? step.inLanes(one) : one.inTurn(step);
  }

  /** Returns the elements that all lanes have in common, or throws if they differ. */
  public static Tensor common(Tensor stacked) {
    int[] shape = Dimensions.without(stacked.shape(), 0);
    Object all = DenseTensor.from(stacked).array();
    Tensor first = null;
    for (int lane = 0, size = Shapes.size(shape); lane < stacked.shape()[0]; lane++) {
      Object elements = Storage.of(stacked.type()).allocate(size);
      System.arraycopy(all, lane * size, elements, 0, size);
      Tensor value = new DenseTensor(stacked.type(), shape, elements);
      if (first != null && !first.equals(value)) {
        throw new InvalidDataException(DIVERGENCE + "a value that decides a shape or a branch");
      }
      first = value;
    }
    return Objects.requireNonNull(first);
  }

  /** Returns whether lanes failed because their streams would have taken different ways. */
  public static boolean isDivergence(RondoException failure) {
    return String.valueOf(failure.getMessage()).contains(DIVERGENCE);
  }

  private Step inTurn(Step step) {
    Pair[] in = inputs.values().toArray(new Pair[0]);
    Pair[] out = outputs.toArray(new Pair[0]);
    Pair[] late = lateOutputs.toArray(new Pair[0]);
    return () -> {
      for (int lane = 0; lane < lanes; lane++) {
        for (Pair pair : in) {
          Runs.copy(
              pair.all.array(), lane * pair.lane.size(), pair.lane.array(), 0, pair.lane.size());
        }
        step.run();
        for (Pair pair : late) {
          makeRoom(pair, lane);
        }
        for (Pair pair : out) {
          Runs.copy(
              pair.lane.array(), 0, pair.all.array(), lane * pair.lane.size(), pair.lane.size());
        }
      }
    };
  }

  /** The first lane decides the shape of a late output. */
  private void makeRoom(Pair late, int lane) {
    if (late.lane.isSequence()) {
      throw new UnsupportedModelException("gives a sequence");
    }
    int[] all = late.all.shape();
    int[] own = late.lane.shape();
    if (late.all.type() != late.lane.type()
        || all[0] != lanes
        || !Arrays.equals(all, 1, all.length, own, 0, own.length)) {
      if (lane > 0) {
        throw new InvalidDataException(DIVERGENCE + "the shape of a result");
      }
      late.all.resize(late.lane.type(), withLanes(own));
    }
  }

  private int[] withLanes(int[] shape) {
    return Dimensions.inserting(shape, 0, lanes);
  }

  @Override
  public Buffer describe(int input) {
    Buffer all = call.describe(input);
    if (call.isFixed(input)) {
      return all;
    }
    Buffer.Memory none = new Buffer.Memory();
    stacks.put(none, all);
    return new Buffer(all.type(), Dimensions.without(all.shape(), 0), none);
  }

  @Override
  public Buffer tensorOrSequence(int input) {
    return call.isFixed(input) ? call.tensorOrSequence(input) : input(input);
  }

  @Override
  public Buffer input(int input) {
    if (call.isFixed(input)) {
      return call.input(input);
    }
    if (shapesOnly) {
      return describe(input);
    }
    Pair pair = inputs.get(input);
    if (pair == null) {
      pair = pair(call.input(input));
      inputs.put(input, pair);
    }
    return pair.lane;
  }

  private Pair pair(Buffer all) {
    Buffer lane = call.scratch(all.type(), Dimensions.without(all.shape(), 0));
    stacks.put(lane.memory(), all);
    return new Pair(lane, all);
  }

  @Override
  public Tensor valueOf(int input) {
    return call.isFixed(input) ? call.valueOf(input) : common(call.valueOf(input));
  }

  @Override
  public void readsShapesOnly() {
    shapesOnly = true;
    call.readsShapesOnly();
  }

  @Override
  public Buffer output(int output, ElementType type, int... shape) {
    if (shapesOnly) {
      return call.output(output, type, shape);
    }
    Pair pair = pair(call.output(output, type, withLanes(shape)));
    outputs.add(pair);
    return pair.lane;
  }

  @Override
  public void view(int output, Buffer input, int... shape) {
    if (shapesOnly) {
      call.view(output, input, shape);
    } else if (share(input)) {
      Buffer all = call.retained(input.type(), withLanes(shape));
      for (int lane = 0; lane < lanes; lane++) {
        Runs.copy(input.array(), 0, all.array(), lane * input.size(), input.size());
      }
      call.view(output, all, all.shape());
    } else {
      call.view(output, stacked(input), withLanes(shape));
    }
  }

  @Override
  public Buffer lateOutput(int output) {
    if (shapesOnly) {
      return call.lateOutput(output);
    }
    // No node has so many outputs, so the lane's own buffer is counted but goes nowhere.
    Pair pair = new Pair(call.lateOutput(Integer.MAX_VALUE), call.lateOutput(output));
    lateOutputs.add(pair);
    outputs.add(pair);
    return pair.lane;
  }

  @Override
  public Buffer scratch(ElementType type, int... shape) {
    Buffer lane = call.scratch(type, shape);
    stacks.put(lane.memory(), null);
    return lane;
  }

  @Override
  public SubgraphRunner subgraph(String attribute) {
    throw new UnsupportedModelException("has a body");
  }

  @Override
  public int count() {
    return lanes;
  }

  @Override
  public Call call() {
    return call;
  }

  @Override
  public boolean share(Buffer buffer) {
    return !stacks.containsKey(buffer.memory());
  }

  @Override
  public Buffer stacked(Buffer buffer) {
    if (share(buffer)) {
      return buffer;
    }
    Buffer all = stacks.get(buffer.memory());
    if (all == null) {
      all = call.scratch(buffer.type(), withLanes(buffer.shape()));
      stacks.put(buffer.memory(), all);
    }
    return all.reshaped(withLanes(buffer.shape()));
  }
}

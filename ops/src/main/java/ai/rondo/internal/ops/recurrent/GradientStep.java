package ai.rondo.internal.ops.recurrent;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The gradient operators of the recurrent layers, such as LSTMGrad. The inputs are the forward
 * operator's, its {@link Tape}, and a gradient for each of its outputs. The outputs are a gradient
 * for each of its inputs.
 *
 * <p>Backpropagation through time has two phases. The time loops find every step's deltas; then
 * large products over all steps turn those into the gradients of X and of the weights.
 */
public final class GradientStep implements Step {
  private final Operands operands;
  private final Map<Input, Buffer> gradients = new EnumMap<>(Input.class);
  private final Tape tape;
  private final @Nullable PackedWeights w;
  private final @Nullable PackedWeights r;
  private final @Nullable PackedSequence x;
  private final @Nullable PackedSequence dx;

  /** By direction; empty if only the gradients of states are wanted. */
  private final List<Deltas> deltas = new ArrayList<>();

  private final Jobs loops;
  private final Jobs products;

  public static Operator operator(Kind kind, NodeDefinition node) {
    Layer layer = new Layer(kind, node, /* quantized= */ false);
    List<Input> inputs = kind.inputs();
    for (int i = 0; i < inputs.size(); i++) {
      if (node.wants(i) && (!node.has(i) || inputs.get(i) == Input.LENGTHS)) {
        throw new InvalidModelException(
            "output %s asks for the gradient of %s%s"
                .formatted(
                    i, inputs.get(i), node.has(i) ? ", which has none" : ", which is omitted"));
      }
    }
    Weights w = node.wants(0) ? new Weights(layer, node, Input.W, Weights.Pass.BACKWARD) : null;
    Weights r = Weights.ifAny(layer, node, Input.R, Weights.Pass.BACKWARD);
    Weights wp = Weights.ifAny(layer, node, Input.WP, Weights.Pass.BACKWARD);
    return call -> new GradientStep(new Operands(layer, wp, call), w, r, call);
  }

  /** Declares the outputs and plans the work. */
  private GradientStep(Operands operands, @Nullable Weights w, @Nullable Weights r, Call call) {
    List<Input> inputs = operands.layer.kind.inputs();
    for (int i = 0; i < inputs.size(); i++) {
      if (call.wants(i)) {
        gradients.put(inputs.get(i), call.output(i, operands.type, call.input(i).shape()));
      }
    }
    this.operands = operands;
    this.tape =
        new Tape(
            operands,
            checked(call.input(inputs.size()), "Saved", operands.wideType(), Tape.shape(operands)));
    this.w = w != null && call.wants(0) ? w.bind(call, operands) : null;
    this.r = r == null ? null : r.bind(call, operands);
    Buffer dxBuffer = gradients.get(Input.X);
    this.x =
        gradients.containsKey(Input.W) ? new PackedSequence(operands, operands.get(Input.X)) : null;
    this.dx = dxBuffer == null ? null : new PackedSequence(operands, dxBuffer);

    long flops =
        operands.flopsOf(Input.R) * (gradients.containsKey(Input.R) ? 2 : 1)
            + operands.flopsOf(Input.WP) * (gradients.containsKey(Input.WP) ? 2 : 1)
            + operands.flopsOf(Input.W) * ((x == null ? 0 : 1) + (dx == null ? 0 : 1));
    call.flops(flops);
    Workers workers = operands.layer.backend.workers();
    int tasks = workers.tasksFor(flops);
    this.loops = new Jobs(operands, tasks, planLoops(tasks, call));
    this.products = new Jobs(operands, tasks, planProducts(tasks));
    operands.frame.allocate(call, operands.type, flops);
  }

  @Override
  public void run() {
    operands.refresh();
    if (r != null) {
      r.refresh();
    }

    loops.runAll();
    if (w != null) {
      w.refresh();
    }
    if (x != null) {
      x.gather();
    }
    products.runAll();
    if (dx != null) {
      dx.scatter();
    }
  }

  private List<BackwardLoop> planLoops(int tasks, Call call) {
    Port[] incoming = incoming(call);
    Port[] outgoing = outgoing();
    List<BackwardLoop> planned = new ArrayList<>();
    for (Track track : Track.split(operands, r, tasks)) {
      BackwardLoop loop = new BackwardLoop(track, tape, incoming, outgoing);
      planned.add(loop);
      if (gradients.size() > outgoing.length) {
        if (track.direction == deltas.size()) {
          deltas.add(Deltas.reserve(loop.cell()));
        }
        loop.keepDeltasIn(deltas.get(track.direction).rows());
      }
    }
    return planned;
  }

  private List<Runnable> planProducts(int tasks) {
    List<Runnable> planned = new ArrayList<>();
    boolean anyWeight = gradients.size() > outgoing().length + (dx == null ? 0 : 1);
    for (int task = 0; anyWeight && task < tasks; task++) {
      for (Deltas direction : deltas) {
        planned.add(
            new WeightGradients(
                direction, gradients, tape, x == null ? null : x.rows, task, tasks));
      }
    }
    for (int task = 0; w != null && dx != null && task < tasks; task++) {
      planned.add(new InputGradient(operands, deltas, w, dx.rows, task, tasks));
    }
    return planned;
  }

  private Port[] incoming(Call call) {
    Kind kind = operands.layer.kind;
    int index = kind.inputs().size();
    List<Port> ports = new ArrayList<>();
    for (Output output : kind.outputs()) {
      if (call.has(++index)) {
        Buffer gradient =
            checked(call.input(index), "d" + output, operands.type, operands.shapeOf(output));
        ports.add(Port.of(operands, output, gradient));
      }
    }
    return ports.toArray(new Port[0]);
  }

  private Port[] outgoing() {
    List<Port> ports = new ArrayList<>();
    for (State state : State.values()) {
      Buffer gradient = gradients.get(state.initial);
      if (gradient != null) {
        ports.add(new Port(state, operands.view(state.initial, gradient), /* everyStep= */ false));
      }
    }
    return ports.toArray(new Port[0]);
  }

  private static Buffer checked(Buffer value, String name, ElementType type, int[] shape) {
    boolean fits = value.type() == type && Arrays.equals(value.shape(), shape);
    return value.check(name, fits, "%s%s", type, shape);
  }
}

package ai.rondo.internal.ops.recurrent;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Backpropagation through time, in two phases. The time loops find every step's deltas; then large
 * products over all steps turn those into the gradients of X and of the weights.
 */
final class GradientStep implements Step {
  private final Operands operands;
  private final @Nullable PackedWeights w;
  private final @Nullable PackedWeights r;
  private final @Nullable PackedSequence x;
  private final @Nullable PackedSequence dx;
  private final Jobs loops;
  private final Jobs products;

  GradientStep(Operands operands, @Nullable PackedWeights w, @Nullable PackedWeights r, Call call) {
    this.operands = operands;
    this.w = w;
    this.r = r;
    Kind kind = operands.layer.kind;
    Workers workers = operands.layer.backend.workers();
    Buffer saved =
        checked(
            call.input(kind.inputs().size()), "Saved", operands.wideType(), Tape.shape(operands));
    Tape tape = new Tape(operands, saved);
    Port[] incoming = incoming(operands, call);
    Map<Input, Buffer> gradients = declareOutputs(operands, call);
    Port[] outgoing = outgoing(operands, gradients);
    Buffer dxBuffer = gradients.get(Input.X);
    x =
        gradients.containsKey(Input.W)
            ? new PackedSequence(operands, operands.get(Input.X), call)
            : null;
    dx = dxBuffer == null ? null : new PackedSequence(operands, dxBuffer, call);

    long loopFlops = operands.flopsOf(Input.R);
    long productFlops = 0;
    for (Input input : gradients.keySet()) {
      productFlops +=
          input == Input.X || input == Input.W
              ? operands.flopsOf(Input.W)
              : input == Input.R ? loopFlops : 0;
    }
    call.flops(loopFlops + productFlops);
    int tasks = workers.tasksFor(loopFlops + productFlops);

    List<BackwardLoop> loopList = new ArrayList<>();
    List<Deltas> deltas = new ArrayList<>();
    for (Track track : Track.split(operands, r, tasks)) {
      BackwardLoop loop = new BackwardLoop(track, tape, incoming, outgoing, call);
      loopList.add(loop);
      if (gradients.size() > outgoing.length) {
        if (track.firstRank == 0) {
          deltas.add(Deltas.allocate(loop.cell(), call));
        }
        loop.keepDeltasIn(deltas.get(track.direction).rows());
      }
    }
    loops = new Jobs(workers, tasks, loopList);

    List<WeightGradients.Target> targets = targets(operands, deltas, gradients);
    List<Runnable> productList = new ArrayList<>();
    for (int task = 0; task < tasks; task++) {
      if (!targets.isEmpty()) {
        productList.add(
            new WeightGradients(
                operands, targets, tape, x == null ? null : x.rows, task, tasks, call));
      }
      if (w != null && dx != null) {
        productList.add(new InputGradient(operands, deltas, w, dx.rows, task, tasks));
      }
    }
    products = new Jobs(workers, tasks, productList);
    this.empty =
        operands.sizes.batch == 0 ? gradients.values().toArray(new Buffer[0]) : new Buffer[0];
  }

  /** With no batch rows there are no tracks, and these gradients are just 0. */
  private final Buffer[] empty;

  @Override
  public void run() {
    operands.schedule.update();
    for (Buffer gradient : empty) {
      operands.arrays.fill(0, gradient.array(), 0, gradient.size());
    }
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

  private static Port[] incoming(Operands operands, Call call) {
    Kind kind = operands.layer.kind;
    int index = kind.inputs().size();
    List<Port> ports = new ArrayList<>();
    for (Output output : kind.outputs()) {
      if (call.has(++index)) {
        ports.add(
            Port.of(
                operands,
                output,
                checked(call.input(index), "d" + output, operands.type, operands.shapeOf(output))));
      }
    }
    return ports.toArray(new Port[0]);
  }

  private static Map<Input, Buffer> declareOutputs(Operands operands, Call call) {
    Map<Input, Buffer> gradients = new EnumMap<>(Input.class);
    List<Input> inputs = operands.layer.kind.inputs();
    for (int i = 0; i < inputs.size(); i++) {
      if (call.wants(i)) {
        gradients.put(inputs.get(i), call.output(i, operands.type, call.input(i).shape()));
      }
    }
    return gradients;
  }

  private static Port[] outgoing(Operands operands, Map<Input, Buffer> gradients) {
    List<Port> ports = new ArrayList<>();
    for (State state : State.values()) {
      Buffer gradient = gradients.get(state.initial);
      if (gradient != null) {
        ports.add(Port.initial(operands, state, gradient));
      }
    }
    return ports.toArray(new Port[0]);
  }

  private static List<WeightGradients.Target> targets(
      Operands operands, List<Deltas> directions, Map<Input, Buffer> gradients) {
    List<WeightGradients.Target> targets = new ArrayList<>();
    for (Deltas deltas : directions) {
      List<Term> terms = new ArrayList<>(deltas.cell().terms());
      terms.add(new Term(Input.W, 0, 0, operands.sizes.gates, Term.Factor.X));
      for (Term term : terms) {
        Buffer gradient = gradients.get(term.weight());
        if (gradient != null) {
          targets.add(new WeightGradients.Target(deltas, term, gradient));
        }
      }
    }
    return targets;
  }

  private static Buffer checked(Buffer value, String name, ElementType type, int[] shape) {
    if (value.type() != type || !Arrays.equals(value.shape(), shape)) {
      throw new InvalidDataException(
          name + " is " + value + ", expected " + type + Shapes.format(shape));
    }
    return value;
  }
}

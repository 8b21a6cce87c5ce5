package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Failures;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One stream's states, and the step that advances them. A step borrows a workspace from the
 * session, and changes nothing until all that can fail is behind it.
 */
public final class StreamState {
  private static final DenseTensor[] NOT_STARTED = {};

  private final StreamPlan plan;
  private final @Nullable DenseTensor[] initial;

  /** The program's inputs; empty between steps, so that the caller's tensors are not kept. */
  private final Value[] arguments;

  /** By state: where its next value waits if it cannot be overwritten in place. */
  private final @Nullable DenseTensor[] spares;

  private DenseTensor[] states = NOT_STARTED;

  /** Made when the stream is first stepped with others. */
  private @Nullable Seat seat;

  /** Starts from the given states, by input name, and from the plan's defaults for the rest. */
  public StreamState(StreamPlan plan, Map<String, Tensor> initialStates) {
    this(plan, plan.initialStates(initialStates));
  }

  private StreamState(StreamPlan plan, @Nullable DenseTensor[] initial) {
    this.plan = plan;
    this.initial = initial;
    arguments = new Value[plan.program.inputs().size()];
    spares = new DenseTensor[initial.length];
  }

  /** Advances, fills the buffers and, unless it is null, adds a copy of every output to the map. */
  public void step(
      Map<String, Tensor> inputs,
      Map<String, Tensor> buffers,
      @Nullable Map<String, Tensor> copies) {
    try {
      DenseTensor[] current = feed(inputs);
      Program program = program();
      Workspace workspace = program.acquire(arguments);
      try {
        workspace.run(RunControl.NO_TIMEOUT);
        checkBuffers(workspace, buffers);
        stage(workspace, current);
        deliver(workspace, buffers, copies);
        commit(workspace, current);
      } finally {
        program.release(workspace);
      }
    } catch (OutOfMemoryError e) {
      throw Failures.at("the stream's step", e);
    } finally {
      Arrays.fill(arguments, null);
    }
  }

  /** Returns the only number of steps that a chunk may have, if there is just one. */
  public OptionalLong fixedLength() {
    return plan.fixedLength();
  }

  /** Goes back to before the first step. */
  public void reset() {
    states = NOT_STARTED;
  }

  /** Returns a stream that goes on from here by itself. */
  public StreamState copy() {
    StreamState copy = new StreamState(plan, initial);
    copy.states = Arrays.stream(states).map(StreamPlan::copyOf).toArray(DenseTensor[]::new);
    return copy;
  }

  /** Returns the states in the format of {@link Snapshots}. */
  public byte[] snapshot() {
    return plan.write(states);
  }

  /** Takes on the states of a snapshot, or throws and keeps its own. */
  public void restore(byte[] snapshot) {
    states = plan.read(snapshot);
  }

  /** Returns why this stream is stepped by itself even among others, as far as that is known. */
  public Optional<String> reasonToStepAlone() {
    if (plan.hasFixedStates) {
      return Optional.of("the model's batch size is fixed, as all its states have fixed shapes");
    }
    return Optional.ofNullable(seat == null ? null : seat.obstacle);
  }

  Seat seat() {
    if (seat == null) {
      seat = new Seat(plan, this, arguments);
    }
    return seat;
  }

  /** Returns the program for the arguments that were fed. */
  Program program() {
    return plan.programFor(arguments, states.length > 0);
  }

  void advanceTo(DenseTensor[] next) {
    states = next;
  }

  /** Fills the arguments with the inputs and with the current states, and returns those states. */
  DenseTensor[] feed(Map<String, Tensor> inputs) {
    int given = plan.fedInputs.length;
    for (int position : plan.fedInputs) {
      ValueInfo input = plan.program.inputs().get(position);
      Tensor tensor = inputs.get(input.name());
      if (tensor == null && !input.isOptional()) {
        rejectUnknown(inputs);
        throw new InvalidDataException(
            "input \"" + input.name() + "\" is missing; expected " + input.type());
      }
      given -= tensor == null ? 1 : 0;
      arguments[position] = tensor == null ? Absent.VALUE : tensor;
    }
    if (inputs.size() != given) {
      rejectUnknown(inputs);
    }
    if (states.length == 0) {
      return FirstStep.complete(plan, initial, arguments);
    }
    for (int i = 0; i < states.length; i++) {
      arguments[plan.stateInputs[i]] = states[i];
    }
    return states;
  }

  private void rejectUnknown(Map<String, Tensor> inputs) {
    List<String> names = plan.inputNames(plan.fedInputs);
    inputs.keySet().forEach(name -> StreamPlan.requireAmong("an input of a step", name, names));
  }

  private void checkBuffers(Workspace workspace, Map<String, Tensor> buffers) {
    Outputs.checkNames(plan, buffers);
    for (int i = 0; i < plan.results.size(); i++) {
      String name = plan.results.get(i);
      if (buffers.get(name) instanceof DenseTensor buffer) {
        Buffer result = Outputs.tensorAt(plan, workspace, i);
        Outputs.checkBuffer(name, buffer, result.type(), result.shape());
        if (isReadByAnother(workspace, buffer, i)) {
          throw new InvalidDataException(
              "the buffer for output \"" + name + "\" is an input that another output still needs");
        }
      }
    }
  }

  /**
   * Copies aside each next state that has a new shape, or whose old value another state takes over.
   */
  private void stage(Workspace workspace, DenseTensor[] current) {
    for (int i = 0; i < current.length; i++) {
      Buffer next = Outputs.tensorAt(plan, workspace, plan.stateOutputs[i]);
      DenseTensor spare = spares[i];
      if (matches(current[i], next)
          && !isReadByAnother(workspace, current[i], plan.stateOutputs[i])) {
        spares[i] = null;
      } else if (spare != null && matches(spare, next)) {
        write(next, spare);
      } else {
        DenseTensor fresh = DenseTensor.from(next.toTensor());
        Signature.check(plan.state(i), fresh);
        spares[i] = fresh;
      }
    }
  }

  private void deliver(
      Workspace workspace, Map<String, Tensor> buffers, @Nullable Map<String, Tensor> copies) {
    for (int i = 0; i < plan.results.size(); i++) {
      if (buffers.get(plan.results.get(i)) instanceof DenseTensor buffer) {
        write(workspace.output(i), buffer);
      }
      if (copies != null) {
        copies.put(plan.results.get(i), Outputs.tensorAt(plan, workspace, i).toTensor());
      }
    }
  }

  private void commit(Workspace workspace, DenseTensor[] current) {
    for (int i = 0; i < current.length; i++) {
      DenseTensor staged = spares[i];
      if (staged == null) {
        write(workspace.output(plan.stateOutputs[i]), current[i]);
      } else {
        spares[i] = Arrays.equals(current[i].dims(), staged.dims()) ? current[i] : null;
        current[i] = staged;
      }
    }
    states = current;
  }

  /** Returns whether any output but this one is a view of the tensor, as an input passed on is. */
  private boolean isReadByAnother(Workspace workspace, DenseTensor tensor, int output) {
    for (int i = 0; i < plan.program.outputs().size(); i++) {
      if (i != output && workspace.output(i).array() == tensor.array()) {
        return true;
      }
    }
    return false;
  }

  private static boolean matches(DenseTensor tensor, Buffer value) {
    return Outputs.has(tensor, value.type(), value.shape());
  }

  private static void write(Buffer value, DenseTensor target) {
    System.arraycopy(value.array(), 0, target.array(), 0, value.size());
  }
}

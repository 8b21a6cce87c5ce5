package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Failures;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.stream.Snapshots.Saved;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One stream's states, and the step that advances them. A step has three parts: {@link #feed},
 * {@link #prepare} once there are results, and {@link #commit}. Only the last changes the stream,
 * and it cannot fail. A {@link Round} takes many streams through each part together.
 */
public final class StreamState {
  private static final DenseTensor[] NOT_STARTED = {};

  public final StreamPlan plan;
  private final @Nullable DenseTensor[] initial;

  /** The program's inputs; empty between steps, so that the caller's tensors are not kept. */
  private final Value[] arguments;

  /** By state: where its next value waits if it cannot be overwritten in place. */
  private final @Nullable DenseTensor[] spares;

  /** Null if the model can take no empty chunk, and so holds nothing back. */
  private final @Nullable Backlog backlog;

  private DenseTensor[] states = NOT_STARTED;

  /** The states that the step in progress starts from, which a first step has only just made. */
  private DenseTensor[] current = NOT_STARTED;

  /** Made when the stream is first stepped with others. */
  private @Nullable Row row;

  /** Starts from the given states, by input name, and from the plan's defaults for the rest. */
  public StreamState(StreamPlan plan, Map<String, Tensor> initialStates) {
    this(plan, plan.initialStates(initialStates));
  }

  private StreamState(StreamPlan plan, @Nullable DenseTensor[] initial) {
    this.plan = plan;
    this.initial = initial;
    arguments = new Value[plan.program.inputs().size()];
    spares = new DenseTensor[initial.length];
    backlog = plan.newBacklog();
  }

  /** Advances. Writes the outputs into the buffers or, if there are none, returns new tensors. */
  public Map<String, Tensor> step(
      Map<String, Tensor> inputs, @Nullable Map<String, Tensor> buffers) {
    return step(inputs, buffers, false);
  }

  /** Returns what the end of the sequence adds to the outputs, and goes back to the start. */
  public Map<String, Tensor> finish() {
    if (plan.hidesItsEnd() && states.length > 0) {
      throw new UnsupportedModelException(
          "the model gives its last frames only once its input \"%s\" is 1, which a pair keeps at 0; leave that pair out and feed the input with each step, or stream the model that this one was converted from"
              .formatted(Tally.END));
    }
    Map<String, Tensor> inputs = backlog == null ? null : backlog.emptyChunk();
    Map<String, Tensor> outputs = inputs == null ? Map.of() : step(inputs, null, true);
    reset();
    return outputs;
  }

  /** Returns how many frames of an output the next step gives, if it brings so many. */
  public long framesReady(String output, int frames) {
    Pace pace = plan.pace();
    if (pace == null || !pace.hasFrames(output)) {
      throw new InvalidDataException(
          "\"%s\" is not an output with a time axis, expected one of %s"
              .formatted(output, pace == null ? List.of() : pace.outputAxes().keySet()));
    }
    if (frames < 0) {
      throw new InvalidDataException("the number of steps is " + frames + ", expected 0 or more");
    }
    return backlog == null
        ? pace.ready(output, frames / pace.frames)
        : backlog.ready(output, frames);
  }

  private Map<String, Tensor> step(
      Map<String, Tensor> inputs, @Nullable Map<String, Tensor> buffers, boolean last) {
    Map<String, Tensor> wanted = buffers == null ? Map.of() : buffers;
    try (Workspace workspace = feed(inputs, last).run(arguments, RunControl.NO_TIMEOUT)) {
      prepare(workspace.outputs(), wanted);
      Map<String, Tensor> outputs = buffers == null ? copies(workspace.outputs()) : buffers;
      commit(workspace.outputs(), wanted);
      return outputs;
    } catch (OutOfMemoryError e) {
      throw Failures.at("the stream's step", e);
    } finally {
      endStep();
    }
  }

  /** Goes back to before the first step. */
  public void reset() {
    load(new Saved(NOT_STARTED, 0, new DenseTensor[plan.fedInputs.length]));
  }

  /** Returns a stream that goes on from here by itself. */
  public StreamState copy() {
    StreamState copy = new StreamState(plan, initial);
    copy.load(save(Arrays.stream(states).map(StreamPlan::copyOf).toArray(DenseTensor[]::new)));
    return copy;
  }

  /** Returns the states in the format of {@link Snapshots}. */
  public byte[] snapshot() {
    return plan.snapshots().write(save(states));
  }

  /** Takes on the states of a snapshot, or throws and keeps its own. */
  public void restore(byte[] snapshot) {
    load(plan.snapshots().read(snapshot));
  }

  private Saved save(DenseTensor[] values) {
    return backlog == null
        ? new Saved(values, 0, new DenseTensor[plan.fedInputs.length])
        : new Saved(values, backlog.position(), backlog.save());
  }

  private void load(Saved saved) {
    states = saved.states();
    if (backlog != null) {
      backlog.load(saved.position(), saved.inputs());
    }
  }

  /** Returns why this stream is stepped by itself even among others, as far as that is known. */
  public Optional<String> reasonToStepAlone() {
    return Optional.ofNullable(row == null ? null : row.obstacle);
  }

  Row row() {
    if (row == null) {
      row = new Row(plan, arguments);
    }
    return row;
  }

  /** Fills the arguments with the inputs and the states, and returns the program to run on them. */
  Program feed(Map<String, Tensor> inputs, boolean last) {
    Objects.requireNonNull(inputs, "inputs is null");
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
    if (backlog != null) {
      backlog.admit(arguments, last);
    }
    current =
        states.length < initial.length ? FirstStep.complete(plan, initial, arguments) : states;
    for (int i = 0; i < states.length; i++) {
      arguments[plan.stateInputs[i]] = states[i];
    }
    return plan.programFor(arguments, states.length > 0, last);
  }

  private void rejectUnknown(Map<String, Tensor> inputs) {
    List<String> names = plan.inputNames(plan.fedInputs);
    inputs.keySet().forEach(name -> StreamPlan.requireAmong("an input of a step", name, names));
  }

  /**
   * Checks the caller's buffers against a step's results. Then copies aside each next state that
   * has a new shape, or whose old value another state takes over.
   */
  void prepare(Buffer[] results, Map<String, Tensor> buffers) {
    checkBuffers(results, buffers);
    for (int i = 0; i < current.length; i++) {
      Buffer next = plan.tensorAt(results, plan.stateOutputs[i]);
      DenseTensor spare = spares[i];
      if (takes(current[i], next) && !isReadByAnother(results, current[i], plan.stateOutputs[i])) {
        spares[i] = null;
      } else if (spare != null && takes(spare, next)) {
        write(next, spare);
      } else {
        int[] shape = takes(current[i], next) ? current[i].dims() : next.shape();
        DenseTensor fresh = DenseTensor.from(next.toTensor().reshape(shape));
        Signature.check(plan.state(i), fresh);
        spares[i] = fresh;
      }
    }
  }

  private void checkBuffers(Buffer[] results, Map<String, Tensor> buffers) {
    int found = 0;
    for (int i = 0; i < plan.results.size(); i++) {
      String name = plan.results.get(i);
      if (buffers.get(name) instanceof DenseTensor buffer) {
        found++;
        Buffer result = plan.tensorAt(results, i);
        if (!has(buffer, result.type(), result.shape())) {
          throw new InvalidDataException(
              "the buffer for output \"" + name + "\" is " + buffer + ", expected " + result);
        }
        if (isReadByAnother(results, buffer, i)) {
          throw new InvalidDataException(
              "the buffer for output \"" + name + "\" is an input that another output still needs");
        }
      }
    }
    if (found < buffers.size()) {
      buffers.keySet().forEach(name -> StreamPlan.requireAmong("an output", name, plan.results));
    }
  }

  /** Returns copies of the results that the caller sees. */
  Map<String, Tensor> copies(Buffer[] results) {
    Map<String, Tensor> copies = new LinkedHashMap<>();
    for (int i = 0; i < plan.results.size(); i++) {
      copies.put(plan.results.get(i), plan.tensorAt(results, i).toTensor());
    }
    return copies;
  }

  /** Fills the caller's buffers, and takes on the next states. */
  void commit(Buffer[] results, Map<String, Tensor> buffers) {
    for (int i = 0; i < plan.results.size(); i++) {
      if (buffers.get(plan.results.get(i)) instanceof DenseTensor buffer) {
        write(results[i], buffer);
      }
    }
    for (int i = 0; i < current.length; i++) {
      DenseTensor staged = spares[i];
      if (staged == null) {
        write(results[plan.stateOutputs[i]], current[i]);
      } else {
        spares[i] = Arrays.equals(current[i].dims(), staged.dims()) ? current[i] : null;
        current[i] = staged;
      }
    }
    states = current;
    if (backlog != null) {
      backlog.commit();
    }
  }

  /** Lets go of the caller's inputs, whether or not the step succeeded. */
  void endStep() {
    Arrays.fill(arguments, null);
    current = NOT_STARTED;
  }

  /** Returns whether any result but this one is a view of the tensor, as an input passed on is. */
  private static boolean isReadByAnother(Buffer[] results, DenseTensor tensor, int output) {
    for (int i = 0; i < results.length; i++) {
      if (i != output && results[i].array() == tensor.array()) {
        return true;
      }
    }
    return false;
  }

  /** A state may come back with more or fewer axes of size 1, as TFLite's models return theirs. */
  static boolean takes(DenseTensor state, Buffer next) {
    int[] own = state.dims();
    int[] other = next.shape();
    if (own.length == other.length) {
      return has(state, next.type(), other);
    }
    int at = 0;
    for (int size : own) {
      while (at < other.length && other[at] == 1) {
        at++;
      }
      if (size != 1 && (at == other.length || other[at++] != size)) {
        return false;
      }
    }
    return state.type() == next.type() && state.size() == Shapes.size(other);
  }

  static boolean has(DenseTensor tensor, ElementType type, int[] shape) {
    return tensor.type() == type && Arrays.equals(tensor.dims(), shape);
  }

  private static void write(Buffer value, DenseTensor target) {
    value.copyTo(target.array());
  }
}

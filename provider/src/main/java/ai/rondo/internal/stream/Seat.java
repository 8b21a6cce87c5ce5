package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RondoException;
import ai.rondo.error.RunCancelledException;
import ai.rondo.internal.compile.LoadedModel;
import ai.rondo.internal.plan.Failures;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one stream holds during a {@link Round}: its inputs, and its results, which it takes on only
 * once every stream has its own. Seats are linked into the round's groups, so that a round
 * allocates nothing.
 */
final class Seat extends Row {
  private static final DenseTensor[] NO_STATES = {};
  private static final int FREE = -1;

  private final StreamState stream;
  private DenseTensor[] states = NO_STATES;

  /** The stream's position in the round's list. */
  private int index = FREE;

  // Only the first seat of a group has these.
  int hash;
  @Nullable Seat nextGroup;

  /** Why the stream's last group of several could not be a batch. */
  @Nullable String obstacle;

  Seat(StreamPlan plan, StreamState stream, Value[] arguments) {
    super(plan, arguments);
    this.stream = stream;
  }

  /** Takes the stream's inputs for a round, and checks them against their declarations. */
  void enter(LoadedModel session, int position, Map<String, Tensor> inputs) {
    try {
      if (!plan.isOf(session)) {
        throw new InvalidDataException("it belongs to another session");
      }
      if (index != FREE) {
        throw new InvalidDataException("it is also stream " + index + ", expected each once");
      }
      index = position;
      states = stream.feed(inputs);
      for (int input : plan.fedInputs) {
        Signature.check(plan.program.inputs().get(input), arguments[input]);
      }
      program = stream.program();
    } catch (RondoException e) {
      throw failure(position, e);
    }
  }

  /** Computes the results by themselves. */
  void run() {
    try {
      runAlone();
    } catch (RondoException e) {
      throw failure(index, e);
    }
  }

  /** Checks that the results fit the states' declarations and the caller's buffers. */
  void check(Map<String, Tensor> buffers) {
    try {
      for (int i = 0; i < states.length; i++) {
        Signature.check(plan.state(i), result(plan.stateOutputs[i]));
      }
      Outputs.checkNames(plan, buffers);
      for (int i = 0; i < plan.results.size(); i++) {
        String name = plan.results.get(i);
        if (buffers.get(name) instanceof DenseTensor buffer) {
          Outputs.checkBuffer(name, buffer, result(i).type(), result(i).dims());
        }
      }
    } catch (RondoException e) {
      throw failure(index, e);
    }
  }

  private static RondoException failure(int position, RondoException cause) {
    return cause instanceof RunCancelledException
        ? cause
        : Failures.at("stream " + position, cause);
  }

  /** Returns the outputs that the caller sees, in tensors that are then the caller's. */
  Map<String, Tensor> handOver() {
    Map<String, Tensor> outputs = new LinkedHashMap<>();
    for (int i = 0; i < plan.results.size(); i++) {
      if (isState(i)) {
        outputs.put(plan.results.get(i), StreamPlan.copyOf(result(i)));
      } else {
        outputs.put(plan.results.get(i), result(i));
        results[i] = null;
      }
    }
    return outputs;
  }

  private boolean isState(int output) {
    for (int position : plan.stateOutputs) {
      if (position == output) {
        return true;
      }
    }
    return false;
  }

  /** Fills the buffers, and advances the stream by swapping its states with their results. */
  void commit(Map<String, Tensor> buffers) {
    for (int i = 0; i < plan.results.size(); i++) {
      if (buffers.get(plan.results.get(i)) instanceof DenseTensor buffer) {
        System.arraycopy(result(i).array(), 0, buffer.array(), 0, buffer.size());
      }
    }
    for (int i = 0; i < states.length; i++) {
      DenseTensor old = states[i];
      states[i] = result(plan.stateOutputs[i]);
      results[plan.stateOutputs[i]] = old;
    }
    stream.advanceTo(states);
  }

  /** Lets go of the caller's inputs and of the other streams. */
  void leave() {
    Arrays.fill(arguments, null);
    states = NO_STATES;
    index = FREE;
    next = null;
    nextGroup = null;
  }
}

package ai.rondo.internal.stream;

import ai.rondo.Limits;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives a stream's states their first values, which {@link Ports} sizes from the first inputs. */
final class FirstStep {
  /** Stands in for an optional that is empty, where a tensor is needed. */
  static final DenseTensor LEFT_OUT = DenseTensor.from(Tensor.zeros(ElementType.BOOL, 0));

  private FirstStep() {}

  /**
   * Returns a first value for every state, given those that are known and the first step's inputs,
   * and sets it among the arguments. An optional state starts empty, so that the model chooses its
   * own first value.
   */
  static DenseTensor[] complete(StreamPlan plan, @Nullable DenseTensor[] known, Value[] arguments) {
    plan.checkInputs(arguments);
    Map<String, Value> given = new HashMap<>();
    for (int input : plan.fedInputs) {
      if (!Absent.is(arguments[input])) {
        given.put(plan.program.inputs().get(input).name(), arguments[input]);
      }
    }
    try {
      // Names nearly always suffice, and spare a fresh JVM the analysis of the graph.
      return start(plan, known, arguments, state -> plan.ports.namedFirstShape(state, given));
    } catch (InvalidDataException namesDoNotSuffice) {
      try {
        return start(plan, known, arguments, state -> plan.ports.firstShape(state, given));
      } catch (InvalidDataException failure) {
        try {
          return start(plan, known, arguments, shapesAfterOneZero(plan, arguments, known));
        } catch (InvalidDataException same) {
          throw failure;
        }
      }
    }
  }

  /**
   * Runs the step with 1 for each open axis of the states, and returns the shapes that they take
   * on. Some models broadcast a state, so that their callers need not know its size.
   */
  private static Function<ValueInfo, int[]> shapesAfterOneZero(
      StreamPlan plan, Value[] arguments, @Nullable DenseTensor[] known) {
    Limits limits = plan.model.environment().limits();
    for (int i = 0; i < known.length; i++) {
      ValueInfo state = plan.state(i);
      DenseTensor given = known[i];
      arguments[plan.stateInputs[i]] =
          given != null
              ? given
              : state.isOptional()
                  ? Absent.VALUE
                  : zeros(
                      state,
                      plan.ports.namedFirstShape(state, Map.of()),
                      limits,
                      limits.maxRunBytes());
    }
    Map<ValueInfo, int[]> shapes = new HashMap<>();
    try (Workspace workspace =
        plan.programFor(arguments, false, false).run(arguments, RunControl.NO_TIMEOUT)) {
      for (int i = 0; i < known.length; i++) {
        Buffer next = plan.tensorAt(workspace.outputs(), plan.stateOutputs[i]);
        shapes.put(plan.state(i), next.shape().clone());
      }
    }
    return state -> Objects.requireNonNull(shapes.get(state));
  }

  private static DenseTensor[] start(
      StreamPlan plan,
      @Nullable DenseTensor[] known,
      Value[] arguments,
      Function<ValueInfo, int[]> shapes) {
    DenseTensor[] states = new DenseTensor[known.length];
    List<Integer> sized = new ArrayList<>();
    Limits limits = plan.model.environment().limits();
    long bytesLeft = limits.maxRunBytes();
    for (int i = 0; i < states.length; i++) {
      DenseTensor given = known[i];
      ValueInfo state = plan.state(i);
      if (given == null && state.isOptional()) {
        states[i] = LEFT_OUT;
        arguments[plan.stateInputs[i]] = Absent.VALUE;
        continue;
      }
      states[i] =
          given == null
              ? zeros(state, shapes.apply(state), limits, bytesLeft)
              : StreamPlan.copyOf(given);
      if (given == null && Inputs.isOpen(state) && states[i].size() > 0) {
        sized.add(i);
      }
      arguments[plan.stateInputs[i]] = states[i];
      bytesLeft -= (long) states[i].size() * Storage.of(states[i].type()).bytes();
    }
    if (!sized.isEmpty()) {
      checkShapesLast(plan, arguments, states, sized);
    }
    return states;
  }

  /** Returns zeros of a state's type, if the limits allow them. */
  static DenseTensor zeros(ValueInfo state, int[] shape, Limits limits, long bytesLeft) {
    ElementType type = ((ValueType.OfTensor) state.type()).elementType();
    long size = Shapes.size(shape);
    if (size > limits.maxTensorElements() || size * Storage.of(type).bytes() > bytesLeft) {
      throw new LimitExceededException(
          "state \"%s\" of shape %s is over the session's limits (maxTensorElements, maxRunBytes)"
              .formatted(state.name(), Shapes.format(shape)));
    }
    return DenseTensor.from(Tensor.zeros(type, shape));
  }

  /**
   * Runs the step, and throws unless the states that Rondo has sized keep their shapes. A cache
   * that grows does not, and then its first size cannot be told.
   */
  private static void checkShapesLast(
      StreamPlan plan, Value[] arguments, DenseTensor[] states, List<Integer> sized) {
    try (Workspace workspace =
        plan.programFor(arguments, false, false).run(arguments, RunControl.NO_TIMEOUT)) {
      for (int i : sized) {
        Buffer next = workspace.outputs()[plan.stateOutputs[i]];
        if (next.type() == states[i].type() && !StreamState.takes(states[i], next)) {
          throw new InvalidDataException(
              "cannot tell the first shape of state \"%s\", as %s becomes %s"
                      .formatted(plan.state(i).name(), states[i], next)
                  + "; give its initial value");
        }
      }
    }
  }
}

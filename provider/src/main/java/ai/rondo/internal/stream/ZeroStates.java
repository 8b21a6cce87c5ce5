package ai.rondo.internal.stream;

import ai.rondo.Limits;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sizes the zeros that a stream starts from, where the model declares a state with open dimensions.
 *
 * <p>A symbol takes the size that it has in the first step's inputs. Real files often name nothing,
 * or use one symbol for different sizes, so 1, the inputs' other open dimensions and their first
 * two, where a fixed batch lies, are tried too. A guess stands if the model runs on it and returns
 * states of the same shapes.
 */
final class ZeroStates {
  /** Sizes for symbols, and one for every other open dimension. */
  private record Guess(Map<String, Integer> symbols, int other) {}

  /** Stands in for an optional that is empty, where a tensor is needed. */
  static final DenseTensor LEFT_OUT = DenseTensor.from(Tensor.zeros(ElementType.BOOL, 0));

  private ZeroStates() {}

  /**
   * Returns a first value for every state, given those that are known and the first step's inputs,
   * and sets it among the arguments. An optional state starts empty, so that the model chooses its
   * own first value.
   */
  static DenseTensor[] complete(StreamPlan plan, @Nullable DenseTensor[] known, Value[] arguments) {
    plan.checkFirstStep(arguments);
    InvalidDataException failure = null;
    for (Guess guess : guesses(plan, arguments)) {
      DenseTensor[] states = new DenseTensor[known.length];
      boolean guessed = false;
      long bytesLeft = plan.limits().maxRunBytes();
      for (int i = 0; i < states.length; i++) {
        DenseTensor given = known[i];
        if (given == null && plan.state(i).isOptional()) {
          states[i] = LEFT_OUT;
          arguments[plan.stateInputs[i]] = Absent.VALUE;
          continue;
        }
        guessed |= given == null && isOpen(plan.state(i));
        states[i] =
            given == null
                ? zeros(plan.state(i), guess.symbols, guess.other, plan.limits(), bytesLeft)
                : StreamPlan.copyOf(given);
        arguments[plan.stateInputs[i]] = states[i];
        bytesLeft -= (long) states[i].size() * Storage.of(states[i].type()).bytes();
      }
      try {
        if (guessed) {
          tryOut(plan, known, arguments, states);
        }
        return states;
      } catch (InvalidDataException e) {
        failure = failure == null ? e : failure;
      }
    }
    throw Objects.requireNonNull(failure);
  }

  /** Returns zeros of a declared type. */
  static DenseTensor zeros(
      ValueInfo state, Map<String, Integer> symbols, int other, Limits limits, long bytesLeft) {
    List<Dimension> declared = Inputs.declaredShape(state);
    if (!(state.type() instanceof ValueType.OfTensor tensor) || declared == null) {
      throw new InvalidDataException(
          "state \""
              + state.name()
              + "\" is declared as "
              + state.type()
              + ", without a shape; give its initial value");
    }
    int[] shape =
        declared.stream()
            .mapToInt(
                size ->
                    size.isFixed()
                        ? Shapes.dimension(size.size())
                        : symbols.getOrDefault(size.symbol(), other))
            .toArray();
    long size = Shapes.size(shape);
    if (size > limits.maxTensorElements()
        || size * Storage.of(tensor.elementType()).bytes() > bytesLeft) {
      throw new LimitExceededException(
          "state \""
              + state.name()
              + "\" of shape "
              + Shapes.format(shape)
              + " is over the session's limits (maxTensorElements, maxRunBytes)");
    }
    return DenseTensor.from(Tensor.zeros(tensor.elementType(), shape));
  }

  private static Set<Guess> guesses(StreamPlan plan, Value[] arguments) {
    Map<String, Integer> symbols = new HashMap<>();
    Set<Integer> sizes = new LinkedHashSet<>(List.of(1));
    for (int input : plan.fedInputs) {
      ValueInfo info = plan.program.inputs().get(input);
      Signature.check(info, arguments[input]);
      if (Absent.is(arguments[input])) {
        continue;
      }
      List<Dimension> declared = Inputs.declaredShape(info);
      int[] shape = ((Tensor) arguments[input]).shape();
      for (int axis = 0; axis < shape.length; axis++) {
        Dimension size =
            declared == null || declared.isEmpty() ? Dimension.of("") : declared.get(axis);
        if (!size.isFixed()) {
          sizes.add(shape[axis]);
          symbols.putIfAbsent(size.symbol(), shape[axis]);
        }
      }
    }
    for (int input : plan.fedInputs) {
      if (arguments[input] instanceof Tensor tensor) {
        Arrays.stream(tensor.shape()).limit(2).forEach(sizes::add);
      }
    }
    symbols.remove("");
    Set<Guess> guesses = new LinkedHashSet<>();
    sizes.forEach(size -> guesses.add(new Guess(symbols, size)));
    sizes.forEach(size -> guesses.add(new Guess(Map.of(), size)));
    return guesses;
  }

  private static void tryOut(
      StreamPlan plan, @Nullable DenseTensor[] known, Value[] arguments, DenseTensor[] states) {
    Workspace workspace = plan.program.acquire(arguments);
    try {
      workspace.run(RunControl.NO_TIMEOUT);
      for (int i = 0; i < states.length; i++) {
        Buffer next = workspace.output(plan.stateOutputs[i]);
        if (known[i] == null
            && !plan.state(i).isOptional()
            && !Arrays.equals(next.shape(), states[i].dims())) {
          throw new InvalidDataException(
              "cannot tell the first shape of state \""
                  + plan.state(i).name()
                  + "\", as "
                  + states[i]
                  + " becomes "
                  + next
                  + "; give its initial value");
        }
      }
    } finally {
      plan.program.release(workspace);
    }
  }

  static boolean isOpen(ValueInfo state) {
    List<Dimension> declared = Inputs.declaredShape(state);
    return declared == null || !declared.stream().allMatch(Dimension::isFixed);
  }
}

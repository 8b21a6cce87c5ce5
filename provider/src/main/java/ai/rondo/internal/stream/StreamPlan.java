package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.compile.LoadedModel;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What all streams of one kind share: the program, and which of its inputs and outputs are state.
 */
public final class StreamPlan {
  final Program program;

  final Ports ports;

  /** By state: its position among the program's inputs, and among its outputs. */
  final int[] stateInputs;

  final int[] stateOutputs;

  /** The positions of the inputs that the caller feeds. */
  final int[] fedInputs;

  /** The outputs that the caller sees, which come first among the program's. */
  final List<String> results;

  /** The batches in which streams of this kind are stepped together. */
  final Locksteps locksteps = new Locksteps();

  /** By state: its first value, or null for zeros that are sized at the first step. */
  final @Nullable DenseTensor[] defaults;

  final LoadedModel model;

  /** Where the states come from, if the model does not expose them. */
  final List<HiddenState> hidden;

  private final @Nullable HiddenSteps steps;
  private volatile @Nullable Snapshots snapshots;

  /**
   * Takes the states' outputs and inputs, in the order in which a stream holds the states.
   *
   * @param defaults the first values, by input name
   */
  StreamPlan(
      LoadedModel model,
      Program program,
      Model graph,
      Collection<String> fromOutputs,
      Collection<String> toInputs,
      Map<String, Tensor> defaults,
      @Nullable HiddenSteps steps) {
    this.model = model;
    this.program = program;

    this.steps = steps;
    this.defaults = toInputs.stream().map(defaults::get).toArray(DenseTensor[]::new);
    hidden = steps == null ? List.of() : steps.exposed.states();
    ports = Ports.ofFolded(graph, model.environment());
    List<String> inputs = Graphs.names(program.inputs());
    stateInputs = toInputs.stream().mapToInt(inputs::indexOf).toArray();
    stateOutputs =
        fromOutputs.stream().mapToInt(Graphs.names(program.outputs())::indexOf).toArray();
    fedInputs =
        IntStream.range(0, inputs.size()).filter(i -> !toInputs.contains(inputs.get(i))).toArray();
    results = Graphs.names(model.pipeline().source().graph().outputs());
  }

  /** Plans streams that feed these outputs back to these inputs. */
  static StreamPlan ofPairs(LoadedModel model, Map<String, String> outputToInput) {
    Graph graph = model.pipeline().source().graph();
    Map<String, String> inputToOutput = new TreeMap<>();
    outputToInput.forEach(
        (output, input) -> {
          requireAmong("an output", output, Graphs.names(graph.outputs()));
          requireAmong("an input", input, Graphs.names(graph.inputs()));
          if (inputToOutput.put(input, output) != null) {
            throw new InvalidDataException(
                "input \"" + input + "\" is paired with more than one output");
          }
        });
    Set<String> inputs = inputToOutput.keySet();
    Refusals.checkPairs(model.pipeline().source(), inputs);
    Program program = model.programFor(inputs, null);
    Collection<String> outputs = inputToOutput.values();
    return new StreamPlan(
        model, program, model.folded(inputs), outputs, inputs, graph.initializers(), null);
  }

  static void warn(String message) {
    System.getLogger("ai.rondo").log(System.Logger.Level.WARNING, message);
  }

  /** Returns the program for a step on these inputs and states. An empty chunk may have its own. */
  Program programFor(Value[] arguments, boolean started) {
    return steps != null && steps.isEmpty(arguments)
        ? steps.idleProgram(arguments, started)
        : program;
  }

  /** Returns the only number of steps that a chunk may have, if there is just one. */
  public OptionalLong fixedLength() {
    return steps == null ? OptionalLong.empty() : steps.timeline.fixedLength();
  }

  static void requireAmong(String role, String name, List<String> names) {
    if (!names.contains(name)) {
      throw new InvalidDataException(
          "\"" + name + "\" is not " + role + ", expected one of " + names);
    }
  }

  /** Returns the first value of each state: a copy of the given one, or else the default. */
  @Nullable DenseTensor[] initialStates(Map<String, Tensor> given) {
    if (given.isEmpty()) {
      return defaults;
    }
    @Nullable DenseTensor[] initial = defaults.clone();
    List<String> names = inputNames(stateInputs);
    given.forEach(
        (name, tensor) -> {
          requireAmong("a state", name, names);
          int state = names.indexOf(name);
          Signature.check(state(state), tensor);
          initial[state] = copyOf(tensor);
        });
    return initial;
  }

  static DenseTensor copyOf(Tensor tensor) {
    return DenseTensor.from(tensor.cast(tensor.type()));
  }

  ValueInfo state(int index) {
    return program.inputs().get(stateInputs[index]);
  }

  List<String> inputNames(int[] positions) {
    return Arrays.stream(positions).mapToObj(i -> program.inputs().get(i).name()).toList();
  }

  /** Holds the inputs that the caller has fed against their declarations. */
  void checkInputs(Value[] arguments) {
    for (int input : fedInputs) {
      Signature.check(program.inputs().get(input), arguments[input]);
    }
  }

  /** Returns one of the program's outputs, which must not be a sequence. */
  Buffer tensorAt(Buffer[] outputs, int output) {
    if (outputs[output].isSequence()) {
      throw new InvalidDataException(
          "output \"%s\" is a %s, expected a tensor in a stream"
              .formatted(program.outputs().get(output).name(), outputs[output]));
    }
    return outputs[output];
  }

  /** Hashing reads every weight, so it waits for the first snapshot. A race only repeats it. */
  Snapshots snapshots() {
    Snapshots known = snapshots;
    if (known == null) {
      known = new Snapshots(this, model.pipeline().written());
      snapshots = known;
    }
    return known;
  }
}

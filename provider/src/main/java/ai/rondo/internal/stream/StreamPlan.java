package ai.rondo.internal.stream;

import ai.rondo.Limits;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.compile.LoadedModel;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What all streams of one kind share: the program, and which of its inputs and outputs are state.
 */
public final class StreamPlan {
  final Program program;

  /** By state: its position among the program's inputs, and among its outputs. */
  final int[] stateInputs;

  final int[] stateOutputs;

  /** The positions of the inputs that the caller feeds. */
  final int[] fedInputs;

  /** The outputs that the caller sees, which come first among the program's. */
  final List<String> results;

  /** By state: its first value, or null for zeros that are sized at the first step. */
  private final @Nullable DenseTensor[] defaults;

  private final LoadedModel model;
  private final List<String> carried;
  private volatile byte @Nullable [] fingerprint;

  private StreamPlan(
      LoadedModel model,
      Program program,
      Map<String, String> inputToOutput,
      Map<String, Tensor> defaults,
      List<String> carried) {
    this.model = model;
    this.program = program;
    this.carried = carried;
    List<String> inputs = Signature.names(program.inputs());
    List<String> outputs = Signature.names(program.outputs());
    stateInputs = inputToOutput.keySet().stream().mapToInt(inputs::indexOf).toArray();
    stateOutputs = inputToOutput.values().stream().mapToInt(outputs::indexOf).toArray();
    fedInputs =
        IntStream.range(0, inputs.size())
            .filter(i -> !inputToOutput.containsKey(inputs.get(i)))
            .toArray();
    results = Signature.names(model.source().graph().outputs());
    this.defaults = inputToOutput.keySet().stream().map(defaults::get).toArray(DenseTensor[]::new);
  }

  /** Plans streams that carry the states of the model's forward recurrent nodes. */
  static StreamPlan ofHiddenState(LoadedModel model) {
    StateExposer.Exposed exposed = StateExposer.rewrite(model.source(), true);
    Program program = LoadedModel.load(exposed.model(), model.environment()).main();
    Map<String, String> inputToOutput = new LinkedHashMap<>();
    exposed.outputToInput().forEach((output, input) -> inputToOutput.put(input, output));
    Map<String, Tensor> empty = new HashMap<>();
    for (ValueInfo input : program.inputs()) {
      if (inputToOutput.containsKey(input.name())) {
        empty.put(
            input.name(),
            ZeroStates.zeros(
                input,
                Map.of(),
                0,
                model.environment().limits(),
                model.environment().limits().maxRunBytes()));
      }
    }
    return new StreamPlan(model, program, inputToOutput, empty, exposed.owners());
  }

  /** Plans streams that feed these outputs back to these inputs. */
  static StreamPlan ofPairs(LoadedModel model, Map<String, String> outputToInput) {
    Graph graph = model.source().graph();
    Map<String, String> inputToOutput = new TreeMap<>();
    outputToInput.forEach(
        (output, input) -> {
          requireAmong("an output", output, Signature.names(graph.outputs()));
          requireAmong("an input", input, Signature.names(graph.inputs()));
          if (inputToOutput.put(input, output) != null) {
            throw new InvalidDataException(
                "input \"" + input + "\" is paired with more than one output");
          }
        });
    StreamCheck.checkPairs(graph, inputToOutput.keySet());
    return new StreamPlan(
        model,
        model.programFor(inputToOutput.keySet(), null),
        inputToOutput,
        graph.initializers(),
        List.copyOf(inputToOutput.values()));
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

  Limits limits() {
    return model.environment().limits();
  }

  byte[] fingerprint() {
    byte[] known = fingerprint;
    if (known == null) {
      known = Fingerprint.of(model.source(), inputNames(stateInputs), carried);
      fingerprint = known;
    }
    return known;
  }
}

package ai.rondo.internal.stream;

import ai.rondo.Limits;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.LoadedModel;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  /** The model that the program runs, before its nodes were fused. */
  final Model graph;

  final Ports ports;

  /** By state: its position among the program's inputs, and among its outputs. */
  final int[] stateInputs;

  final int[] stateOutputs;

  /** The positions of the inputs that the caller feeds. */
  final int[] fedInputs;

  /** The outputs that the caller sees, which come first among the program's. */
  final List<String> results;

  /** Whether there are states, and none has an open axis that could be a batch's. */
  final boolean hasFixedStates;

  /** The batches in which streams of this kind are stepped together. */
  final Stackers stackers = new Stackers();

  /** By state: its first value, or null for zeros that are sized at the first step. */
  private final @Nullable DenseTensor[] defaults;

  private final LoadedModel model;
  private final List<HiddenState> hidden;
  private final @Nullable HiddenSteps steps;
  private volatile @Nullable Stored stored;

  private StreamPlan(
      LoadedModel model,
      Program program,
      Model graph,
      Map<String, String> inputToOutput,
      Map<String, Tensor> defaults,
      List<HiddenState> hidden,
      @Nullable HiddenSteps steps) {
    this.model = model;
    this.graph = graph;
    ports = Ports.ofFolded(graph, model.environment());
    this.steps = steps;
    this.program = program;
    this.hidden = hidden;
    List<String> inputs = Graphs.names(program.inputs());
    List<String> outputs = Graphs.names(program.outputs());
    stateInputs = inputToOutput.keySet().stream().mapToInt(inputs::indexOf).toArray();
    stateOutputs = inputToOutput.values().stream().mapToInt(outputs::indexOf).toArray();
    fedInputs =
        IntStream.range(0, inputs.size())
            .filter(i -> !inputToOutput.containsKey(inputs.get(i)))
            .toArray();
    hasFixedStates =
        stateInputs.length > 0
            && Arrays.stream(stateInputs).mapToObj(program.inputs()::get).noneMatch(Inputs::isOpen);
    results = Graphs.names(model.pipeline().source().graph().outputs());
    this.defaults = inputToOutput.keySet().stream().map(defaults::get).toArray(DenseTensor[]::new);
  }

  /** Plans streams of a model whose hidden states have been exposed. */
  static StreamPlan of(
      LoadedModel model, Program program, StateExposer.Exposed exposed, HiddenSteps steps) {
    Map<String, String> inputToOutput = new LinkedHashMap<>();
    exposed.outputToInput().forEach((output, input) -> inputToOutput.put(input, output));
    return new StreamPlan(
        model,
        program,
        exposed.model(),
        inputToOutput,
        exposed.emptyStates(model.environment().limits()),
        exposed.states(),
        steps);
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
    Refusals.checkPairs(model.pipeline().source(), inputToOutput.keySet());
    return new StreamPlan(
        model,
        model.programFor(inputToOutput.keySet(), null),
        model.folded(inputToOutput.keySet()),
        inputToOutput,
        graph.initializers(),
        List.of(),
        null);
  }

  static void warn(String message) {
    System.getLogger("ai.rondo").log(System.Logger.Level.WARNING, message);
  }

  /** Returns the program for a step on these inputs and states. An empty chunk may have its own. */
  Program programFor(Value[] arguments, boolean started) {
    if (steps == null || !steps.isEmpty(arguments)) {
      return program;
    }
    if (started) {
      steps.checkLastFrames(arguments);
    }
    return steps.idleProgram();
  }

  OptionalLong fixedLength() {
    return steps == null ? OptionalLong.empty() : steps.fixedLength();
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

  boolean isOf(LoadedModel session) {
    return model == session;
  }

  Environment environment() {
    return model.environment();
  }

  Limits limits() {
    return model.environment().limits();
  }

  /** Returns the snapshot of these states, or of none. */
  byte[] write(DenseTensor[] states) {
    Stored form = stored();
    DenseTensor[] ordered = new DenseTensor[states.length];
    Arrays.setAll(ordered, i -> states[form.order.get(i)]);
    return Snapshots.write(form.fingerprint, ordered);
  }

  /** Returns the states of a snapshot, checked against their declarations. */
  DenseTensor[] read(byte[] snapshot) {
    Stored form = stored();
    if (!Snapshots.isFrom(snapshot, form.fingerprint)
        && !model.pipeline().source().equals(model.pipeline().written())) {
      // Release 0.1.0 digested a model after it had expanded its Gradient nodes.
      form = new Stored(this, model.pipeline().source());
    }
    int recurrent = (int) hidden.stream().filter(HiddenState::isRecurrent).count();
    DenseTensor[] ordered =
        Snapshots.read(snapshot, form.fingerprint, stateInputs.length, recurrent);
    DenseTensor[] states = new DenseTensor[ordered.length == 0 ? 0 : stateInputs.length];
    for (int i = 0; i < states.length; i++) {
      int state = form.order.get(i);
      states[state] =
          i < ordered.length ? ordered[i] : copyOf(Objects.requireNonNull(defaults[state]));
      Signature.check(state(state), states[state]);
    }
    if (ordered.length < states.length
        && hidden.stream().anyMatch(state -> state.output() == HiddenState.PAST)) {
      warn(
          "The snapshot is from release 0.1.0, which kept no past frames, so the next few frames"
              + " are computed as if padding came before them");
    }
    return states;
  }

  /** Hashing reads every weight, so it waits for the first snapshot. A race only repeats it. */
  private Stored stored() {
    Stored known = stored;
    if (known == null) {
      known = new Stored(this, model.pipeline().written());
      stored = known;
    }
    return known;
  }

  /** What a snapshot says of its model, and which state it holds at each position. */
  private static final class Stored {
    final byte[] fingerprint;
    final List<Integer> order;

    Stored(StreamPlan plan, Model digested) {
      Fingerprint model = new Fingerprint(digested, Set.of());
      model.learn(plan.model.pipeline().source().graph());
      List<String> inputs = plan.inputNames(plan.stateInputs);
      if (plan.hidden.isEmpty()) {
        fingerprint =
            model.with(
                inputs, Arrays.stream(plan.stateOutputs).mapToObj(plan.results::get).toList());
        order = IntStream.range(0, inputs.size()).boxed().toList();
      } else {
        fingerprint = model.with(plan.hidden);
        order =
            model.inStoredOrder(plan.hidden).stream()
                .map(state -> inputs.indexOf(state.input()))
                .toList();
      }
    }
  }
}

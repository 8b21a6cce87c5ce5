package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.load.LoadedModel;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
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

  /** With a schedule, the position of the input that tells where a step starts; otherwise −1. */
  final int positionInput;

  /** The outputs that the caller sees, which come first among the program's. */
  final List<String> results;

  /** The batches in which streams of this kind are stepped together. */
  final Locksteps locksteps = new Locksteps();

  /** By state: its first value, or null for zeros that are sized at the first step. */
  final @Nullable DenseTensor[] defaults;

  final LoadedModel model;

  /** The states that the model does not expose, in the order in which a stream holds them. */
  final List<HiddenState> hidden;

  private final @Nullable HiddenSteps steps;
  private volatile @Nullable Snapshots snapshots;

  /** A stream holds the paired states, in the order of their inputs' names, and then the hidden. */
  private StreamPlan(
      LoadedModel model, SortedMap<String, String> paired, @Nullable HiddenSteps steps) {
    this.model = model;
    this.steps = steps;
    List<String> toInputs = new ArrayList<>(paired.keySet());
    List<String> fromOutputs = new ArrayList<>(paired.values());
    Map<String, Tensor> first = new HashMap<>(model.pipeline().source().graph().initializers());
    Model graph;
    if (steps == null) {
      hidden = List.of();
      graph = model.folded(paired.keySet());
      program = model.programFor(paired.keySet(), null);
    } else {
      List<String> order = List.copyOf(steps.exposed.outputToInput().values());
      hidden =
          steps.exposed.states().stream()
              .sorted(Comparator.comparing(state -> order.indexOf(state.input())))
              .toList();
      graph = steps.exposed.model();
      program =
          hidden.isEmpty() && !steps.changesSteps()
              ? model.programFor(paired.keySet(), null)
              : model.compile(graph);
      toInputs.addAll(order);
      fromOutputs.addAll(steps.exposed.outputToInput().keySet());
      first.putAll(steps.exposed.emptyStates(model.environment().limits()));
    }
    defaults = toInputs.stream().map(first::get).toArray(DenseTensor[]::new);
    ports = Ports.ofFolded(graph, model.environment());
    List<String> inputs = Graphs.names(program.inputs());
    stateInputs = toInputs.stream().mapToInt(inputs::indexOf).toArray();
    stateOutputs =
        fromOutputs.stream().mapToInt(Graphs.names(program.outputs())::indexOf).toArray();
    // The rewrite adds that input first, behind the model's own.
    positionInput =
        steps == null || steps.timeline.schedule == null ? -1 : inputs.size() - hidden.size() - 1;
    fedInputs =
        IntStream.range(0, inputs.size())
            .filter(i -> i != positionInput && !toInputs.contains(inputs.get(i)))
            .toArray();
    results = Graphs.names(model.pipeline().source().graph().outputs());
  }

  /** Plans streams that carry whatever a model's nodes need from earlier chunks. */
  static StreamPlan ofHiddenState(LoadedModel model) {
    UnpairedCells.check(model);
    Timeline timeline = Timelines.ofBestForm(model.folded(), model.environment());
    return new StreamPlan(
        model, new TreeMap<>(), new HiddenSteps(model, timeline.folded, timeline));
  }

  /**
   * Plans streams that feed these outputs back to these inputs.
   *
   * @param windows whether the caller knows that each step is a whole window, so that the pairs are
   *     all there is to carry
   */
  static StreamPlan ofPairs(LoadedModel model, Map<String, String> outputToInput, boolean windows) {
    Graph graph = model.pipeline().source().graph();
    SortedMap<String, String> inputToOutput = new TreeMap<>();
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
    Model folded = model.folded(inputs);
    Timeline timeline =
        windows
            ? null
            : PairedModel.timeline(model, folded, new Pairs(folded.graph(), inputToOutput));
    return new StreamPlan(
        model, inputToOutput, timeline == null ? null : new HiddenSteps(model, folded, timeline));
  }

  static void warn(String message) {
    System.getLogger("ai.rondo").log(System.Logger.Level.WARNING, message);
  }

  /** Returns the program for a step on these inputs and states. An empty chunk may have its own. */
  Program programFor(Value[] arguments, boolean started, boolean last) {
    // With a schedule, the first step sizes the states and the last has frames left to give.
    boolean mayIdle = positionInput < 0 || (started && !last);
    return steps != null && mayIdle && steps.isEmpty(arguments)
        ? steps.idleProgram(arguments, started)
        : program;
  }

  /** Returns when outputs are ready, or null for a model that takes a whole window at each step. */
  public @Nullable Pace pace() {
    return steps == null ? null : steps.pace;
  }

  /**
   * Returns what a new stream needs to hold frames back, or null if it must run each as it comes.
   */
  @Nullable Backlog newBacklog() {
    return steps != null && steps.timeline.canHoldFrames()
        ? new Backlog(this, steps.timeline, steps.pace)
        : null;
  }

  /** Returns whether this streams a converted file, with the mark for its last chunk as a pair. */
  public boolean hidesItsEnd() {
    return pairedInputs().contains(Tally.END);
  }

  /** Returns the model as it was before its states were exposed. */
  Model folded() {
    return Objects.requireNonNull(steps).timeline.folded;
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

  /** Returns the inputs that the caller has paired with outputs. */
  List<String> pairedInputs() {
    return inputNames(Arrays.copyOf(stateInputs, stateInputs.length - hidden.size()));
  }

  /** Returns the outputs of those pairs, in the same order. */
  List<String> pairedOutputs() {
    return Arrays.stream(stateOutputs, 0, stateOutputs.length - hidden.size())
        .mapToObj(results::get)
        .toList();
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
      known = new Snapshots(this);
      snapshots = known;
    }
    return known;
  }
}

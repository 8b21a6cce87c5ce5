package ai.rondo.internal.stream;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adds states to a model that is being rewritten, with the small expressions that they need. */
final class StateWriter extends Emitter {
  /** What a rewritten model is for. */
  enum Use {
    /** A file for any runtime, whose caller starts the states as zeros of the right shape. */
    FILE,
    /** Truncated backpropagation. An empty state starts a node, so no batch size need be known. */
    TRAINING,
    /** A stream. It starts as training does, and also keeps the last frames that nodes pick. */
    STREAM,
    /**
     * A stream's step that brings no frames. It has the same inputs and outputs, and keeps the
     * states.
     */
    IDLE
  }

  final Use use;
  final Timeline timeline;
  final GraphIndex index;
  final Map<String, String> outputToInput = new LinkedHashMap<>();
  final List<HiddenState> states = new ArrayList<>();

  /** The model's node that is being rewritten, to which new states belong. */
  Node owner;

  /** With a schedule: 1 if that node has real frames in the step, and 0 if they are made up. */
  @Nullable Wire active;

  private final Map<String, ValueType> types = new HashMap<>();
  private final Map<String, Integer> numbers = new HashMap<>();

  StateWriter(Model model, Timeline timeline, Use use) {
    super(Names.builderBeside(model));
    this.use = use;
    this.timeline = timeline;
    index = new GraphIndex(timeline.folded);
    owner = model.graph().nodes().get(0);
  }

  /** Returns a node that reads another value at one position. */
  static Node reading(Node node, int position, Wire value) {
    List<String> inputs = new ArrayList<>(node.inputs());
    inputs.set(position, value.name());
    return node.withInputs(inputs);
  }

  /** Counts the nodes that get one kind of state, from 0. */
  int next(String kind) {
    return numbers.merge(kind, 1, Integer::sum) - 1;
  }

  /** Adds the input of a state of the {@link #owner}. */
  Wire input(String name, int output, ElementType type, List<Dimension> shape) {
    ValueInfo state = ValueInfo.of(graph().freshName(name), new ValueType.OfTensor(type, shape));
    states.add(new HiddenState(owner, output, state.name()));
    types.put(state.name(), state.type());
    return graph().input(state);
  }

  /**
   * Returns whether a state of these sizes starts as zeros that the caller of a file makes. Any
   * other may start empty, which selects its first value. A schedule's slices hide a state's size,
   * so there the caller knows only sizes that are fixed or have a name.
   */
  boolean startsFromCaller(List<Size> sizes) {
    return use == Use.FILE
        && (timeline.schedule == null
            || sizes.stream()
                .map(timeline::dimension)
                .allMatch(size -> size.isFixed() || !size.symbol().isEmpty()));
  }

  /** Adds the output that gives a state its next value. */
  void output(Wire state, Wire next) {
    String name = graph().freshName(state.name() + "_out");
    graph().output(next, ValueInfo.of(name, Objects.requireNonNull(types.get(state.name()))));
    outputToInput.put(name, state.name());
  }

  /** Gives a value the name that the model's own nodes read it by. */
  void define(String name, Wire value) {
    if (!name.isEmpty()) {
      graph().add(Node.of("Identity", List.of(value.name()), List.of(name)));
    }
  }

  /** Returns the element type of the first of a result's operands that has a known one. */
  ElementType typeOf(Term result, int... inputs) {
    Node node = result.node();
    return IntStream.of(inputs)
        .mapToObj(input -> index.elementType(node.input(input)))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow(() -> Refusals.of(node, "its element type is known only when it runs"));
  }

  /** Returns zeros. The sizes come in lists, which have this many elements in all. */
  Wire zeros(ElementType type, int rank, List<Wire> sizes) {
    int[] ones = new int[rank];
    Arrays.fill(ones, 1);
    return graph().constant("zero", Tensor.zeros(type, ones)).apply("Tile", concat(0, sizes));
  }

  /** Returns one step of zeros, which stands in for an input that has none. */
  Wire standIn(Term input, Place place) {
    ElementType type = Objects.requireNonNull(index.elementType(input.name()));
    return new Sequence(
            graph().wire(input.name()), type, Objects.requireNonNull(input.shape()), place.axis())
        .zeros(this, graph().ints(place.outer().times(place.inner()).offset()));
  }

  /** Takes {@code [from, to)} of one axis, with bounds that are lists of one. */
  Wire slice(Wire value, int axis, Wire from, Wire to) {
    return value.apply(since(10, "Slice"), from, to, graph().ints(axis));
  }

  /** Returns the next state of a node, unless the frames that it has read are none or made up. */
  Wire keptIfIdle(Wire frames, Wire next, Wire kept) {
    if (use == Use.IDLE) {
      return kept;
    }
    if (active != null) {
      return choose(active, next, kept);
    }
    return use == Use.FILE ? next : ifNotEmpty(frames, next, kept);
  }

  /** The condition depends on a shape alone, so a session settles it once and not on every step. */
  Wire ifNotEmpty(Wire tested, Wire then, Wire otherwise) {
    return choose(tested.apply("Size"), then, otherwise);
  }

  private Wire choose(Wire number, Wire then, Wire otherwise) {
    return cast(number, ElementType.BOOL)
        .apply("If", Map.of("then_branch", branch(then), "else_branch", branch(otherwise)));
  }

  private Attribute branch(Wire value) {
    GraphBuilder branch = graph().subgraph("choice");
    Wire result = branch.op("Identity", value);
    branch.output(result, ValueInfo.undeclared(result.name()));
    return Attribute.of(branch.build());
  }
}

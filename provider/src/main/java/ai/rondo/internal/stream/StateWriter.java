package ai.rondo.internal.stream;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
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
     * A stream's step on an empty chunk. It has the same inputs and outputs, and keeps the states.
     */
    IDLE
  }

  final Use use;
  final Timeline timeline;
  final GraphIndex index;
  final Map<String, String> outputToInput = new LinkedHashMap<>();
  final List<HiddenState> states = new ArrayList<>();
  private final Map<String, ValueType> types = new HashMap<>();

  StateWriter(Model model, Timeline timeline, Use use) {
    super(Names.builderBeside(model));
    this.use = use;
    this.timeline = timeline;
    index = new GraphIndex(timeline.folded);
  }

  /** Adds the input of a state. */
  Wire input(String name, Node node, int output, ElementType type, List<Dimension> shape) {
    ValueInfo state = ValueInfo.of(graph().freshName(name), new ValueType.OfTensor(type, shape));
    states.add(new HiddenState(node, output, state.name()));
    types.put(state.name(), state.type());
    return graph().input(state);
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

  /** Returns zeros in the shape of a value, but for the size of one axis. */
  Wire zerosLike(Wire value, ElementType type, int rank, int axis, long size) {
    return zeros(
        type,
        rank,
        IntStream.range(0, rank)
            .mapToObj(at -> at == axis ? graph().ints(size) : dimension(value, at))
            .toList());
  }

  /** The condition depends on a shape alone, so a session settles it once and not on every step. */
  Wire ifNotEmpty(Wire tested, Wire then, Wire otherwise) {
    return cast(tested.apply("Size"), ElementType.BOOL)
        .apply("If", Map.of("then_branch", branch(then), "else_branch", branch(otherwise)));
  }

  private Attribute branch(Wire value) {
    GraphBuilder branch = graph().subgraph("choice");
    Wire result = branch.op("Identity", value);
    branch.output(result, ValueInfo.undeclared(result.name()));
    return Attribute.of(branch.build());
  }
}

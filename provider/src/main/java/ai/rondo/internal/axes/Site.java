package ai.rondo.internal.axes;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.Description;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an axis rule sees of a node, and where it lays out the axes of one output, left to right.
 */
final class Site {
  /** Thrown by a rule that needs something which is known only when the model runs. */
  static final class Undecided extends RuntimeException {
    private static final long serialVersionUID = 1;

    Undecided() {
      super(null, null, false, false);
    }
  }

  /** No tensor has more axes, so a longer list of sizes is a fault that a run will report. */
  private static final int MAX_RANK = 64;

  final Node node;
  final Description description;
  final GraphIndex index;

  /** The position of the output among the node's. */
  final int output;

  final Term result;
  final List<Size> axes = new ArrayList<>();

  Site(Term result, int output, GraphIndex index) {
    this.result = result;
    this.output = output;
    this.index = index;
    node = result.node();
    description = Description.of(node);
  }

  boolean has(int input) {
    return !node.input(input).isEmpty();
  }

  Term input(int input) {
    if (!has(input)) {
      throw new Undecided();
    }
    return result.operand(input);
  }

  List<Size> shape(int input) {
    return known(input(input).shape);
  }

  /** Returns the sizes of an input that must have this rank, and so gives it one if it had none. */
  List<Size> shape(int input, int rank) {
    Term term = input(input);
    if (term.shape == null) {
      term.shape = unknowns(rank);
    }
    if (shape(input).size() != rank) {
      throw new Undecided();
    }
    return shape(input);
  }

  int rank(int input) {
    return shape(input).size();
  }

  /** Returns the elements of an input that only gives sizes or bounds. */
  List<Size> sizes(int input) {
    result.sizeOperands.add(input);
    List<Size> elements = input(input).elements;
    return elements != null ? elements : unknowns(constant(Size.product(shape(input))));
  }

  /** As {@link #sizes(int)}, for a list that is an attribute in old opsets. It may be empty. */
  List<Size> sizes(String attribute, int input) {
    return has(input)
        ? sizes(input)
        : Nodes.integers(node, attribute).stream().map(Size::of).toList();
  }

  /** Returns the axes that an attribute or input lists, for a value of this rank. */
  List<Integer> axes(String attribute, int input, int rank) {
    return sizes(attribute, input).stream().map(axis -> axis(constant(axis), rank)).toList();
  }

  /** Returns the axis that the attribute of that name gives, for a value of this rank. */
  int axisAttribute(long fallback, int rank) {
    return axis(Nodes.integer(node, "axis", fallback), rank);
  }

  /** Adds an axis that corresponds to none of an input's. */
  void add(Size size) {
    axes.add(size);
  }

  /** Adds an axis along which something is repeated. */
  void repeat(Size size) {
    result.repeatedAxes.add(axes.size());
    add(size);
  }

  /** Adds an axis that follows from an input's. */
  void add(Size size, int input, int axis, Link.Effect effect) {
    boolean changesNothing = effect.equals(Link.Window.NONE);
    link(input, axis, axes.size(), changesNothing ? Link.Plain.SAME : effect);
    add(size);
  }

  /** Adds the axis that a window makes of the first input's. */
  void slide(int axis, Link.Window window) {
    add(window.places(shape(0).get(axis)), 0, axis, window);
  }

  /** Adds an input's axis unchanged. */
  void keep(int input, int axis) {
    add(shape(input).get(axis), input, axis, Link.Plain.SAME);
  }

  /** Adds an input's axes from {@code from} up to, but without, {@code to}. */
  void keep(int input, int from, int to) {
    for (int axis = from; axis < to; axis++) {
      keep(input, axis);
    }
  }

  void link(int input, int from, int to, Link.Effect effect) {
    result.links.add(new Link(input, from, to, effect));
  }

  /** Adds the axis to which these axes of these inputs broadcast. A size of 1 gets no link. */
  void broadcast(Map<Integer, Integer> axisByInput) {
    Size size = Size.ONE;
    for (Map.Entry<Integer, Integer> entry : axisByInput.entrySet()) {
      size = wider(size, shape(entry.getKey()).get(entry.getValue()));
    }
    for (Map.Entry<Integer, Integer> entry : axisByInput.entrySet()) {
      if (size.is(1) || !shape(entry.getKey()).get(entry.getValue()).is(1)) {
        link(entry.getKey(), entry.getValue(), axes.size(), Link.Plain.SAME);
      }
    }
    add(size);
  }

  /** Adds the axes to which some inputs broadcast, less this many at the end of each. */
  void broadcast(List<Integer> inputs, int spared) {
    int largest = inputs.stream().mapToInt(this::rank).max().orElse(0);
    for (int fromEnd = largest; fromEnd > spared; fromEnd--) {
      Map<Integer, Integer> axisByInput = new TreeMap<>();
      for (int input : inputs) {
        if (rank(input) >= fromEnd) {
          axisByInput.put(input, rank(input) - fromEnd);
        }
      }
      broadcast(axisByInput);
    }
  }

  /** Returns the inputs that the description lists as operands, or else these. */
  List<Integer> operands(List<Integer> fallback) {
    return description.has("operands") ? description.numbers("operands") : fallback;
  }

  /** Returns the positions of all inputs that are not omitted. */
  List<Integer> given() {
    return IntStream.range(0, node.inputs().size()).filter(this::has).boxed().toList();
  }

  /** Returns the size to which two broadcast. Two different symbols are taken to be equal. */
  static Size wider(Size a, Size b) {
    return a.is(1) || (b.isConstant() && !b.is(1)) ? b : a;
  }

  static int axis(long axis, int rank) {
    if (axis < -rank || axis >= rank) {
      throw new Undecided();
    }
    return (int) (axis < 0 ? axis + rank : axis);
  }

  static long constant(Size size) {
    if (!size.isConstant()) {
      throw new Undecided();
    }
    return size.offset();
  }

  static <T> T known(@Nullable T value) {
    if (value == null) {
      throw new Undecided();
    }
    return value;
  }

  private static List<Size> unknowns(long count) {
    if (count < 0 || count > MAX_RANK) {
      throw new Undecided();
    }
    return Stream.generate(() -> Size.unknown()).limit(count).toList();
  }
}

package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known of the values of a graph, and of those in the graphs around it. */
record Scope(Model model, Environment environment, GraphIndex index, Axes axes) {
  private static final Set<String> RANDOM =
      Set.of("Bernoulli", "Dropout", "Multinomial", "Seed", "SeededDropout");

  /**
   * The picking of one position along an axis.
   *
   * @param position where, counted from the end if it is negative
   * @param keepsAxis whether the axis stays, with a size of 1
   */
  record Pick(Term from, int axis, Size position, boolean keepsAxis) {}

  Term term(String value) {
    return known(axes.find(value));
  }

  @Nullable ElementType type(Term value) {
    return index.elementType(value.name());
  }

  /** Returns the operator that makes a value, or "" unless that is built in and not random. */
  String operator(Term value) {
    boolean plain =
        value.isComputed()
            && environment.operators().isBuiltIn(value.node(), model.opsets())
            && !value.node().opType().startsWith("Random")
            && !RANDOM.contains(value.node().opType());
    return plain ? value.node().operator() : "";
  }

  /** Returns the operand of a node that changes nothing, such as a Cast to the same type. */
  @Nullable Term copied(Term value) {
    String operator = operator(value);
    boolean copies =
        switch (operator) {
          case "Identity" -> true;
          case "Cast", "CastLike" -> type(value) != null && type(value) == type(value.operand(0));
          case "Reshape", "Expand" -> keepsShape(value);
          case "Slice" -> keepsShape(value) && !reverses(value);
          default -> false;
        };
    return copies ? value.operand(0) : null;
  }

  /** Returns the value that another is a copy of, which may be that one itself. */
  Term original(Term value) {
    Term original = value;
    for (Term next = value; next != null; next = copied(next)) {
      original = next;
    }
    return original;
  }

  private static boolean keepsShape(Term value) {
    return value.shape() != null && value.shape().equals(value.operand(0).shape());
  }

  private static boolean reverses(Term slice) {
    return !numbers(slice, "steps", 4).stream().allMatch(step -> step.is(1));
  }

  /** Returns how a value is picked from another by a Gather, a Slice or a Split, if it is. */
  @Nullable Pick pick(Term value) {
    return Unfit.attempt(
        () -> {
          String operator = operator(value);
          require(
              operator.equals("Gather") || operator.equals("Slice") || operator.equals("Split"));
          Term from = value.operand(0);
          int axis = axis(value);
          if (operator.equals("Gather")) {
            int rank = shape(value.operand(1)).size();
            require(rank <= 1);
            return new Pick(from, axis, number(value.operand(1)), rank == 1);
          }
          Size start = start(value);
          require(
              shape(value).get(axis).is(1)
                  || (operator.equals("Slice")
                      && !start.isConstant()
                      && numbers(value, "ends", 2).equals(List.of(start.plus(1)))));
          return new Pick(from, axis, start, true);
        });
  }

  /** Returns the one axis along which a Gather, a Slice, a Split or a Concat works. */
  static int axis(Term value) {
    long axis = Nodes.integer(value.node(), "axis", 0);
    if (value.node().operator().equals("Slice")) {
      require(numbers(value, "starts", 1).size() == 1);
      List<Size> axes = numbers(value, "axes", 3);
      axis = axes.isEmpty() ? 0 : constant(axes.get(0));
    }
    return axis(axis, shape(value.operand(0)).size());
  }

  static int axis(long axis, int rank) {
    require(axis >= -rank && axis < rank);
    return (int) (axis < 0 ? axis + rank : axis);
  }

  /** Returns the position at which a result of a Slice or a Split starts. */
  Size start(Term value) {
    int axis = axis(value);
    if (operator(value).equals("Slice")) {
      require(!reverses(value));
      Size start = numbers(value, "starts", 1).get(0);
      return start.isConstant() && start.offset() < 0
          ? start.plus(shape(value.operand(0)).get(axis)).max(Size.ZERO)
          : start;
    }
    Size start = Size.ZERO;
    List<String> outputs = value.node().outputs();
    for (String earlier : outputs.subList(0, outputs.indexOf(value.name()))) {
      start = start.plus(shape(term(earlier)).get(axis));
    }
    return start;
  }

  /** Returns whether a value is a Slice that takes a whole axis of a fixed size backward. */
  boolean flips(Term value, int axis) {
    if (!operator(value).equals("Slice")
        || !numbers(value, "steps", 4).equals(List.of(Size.of(-1)))
        || axis(value) != axis) {
      return false;
    }
    long size = constant(shape(value.operand(0)).get(axis));
    long start = constant(numbers(value, "starts", 1).get(0));
    return (start == -1 || start >= size - 1) && constant(numbers(value, "ends", 2).get(0)) < -size;
  }

  /** Returns whether a value is sure to be all zeros. */
  boolean isZero(Term value) {
    Term origin = value;
    while (!operator(origin).isEmpty()
        && (Description.of(origin.node()).rearranges() || operator(origin).equals("ReduceSum"))) {
      origin = origin.operand(0);
    }
    Tensor elements = index.constant(origin.name());
    if (operator(origin).equals("ConstantOfShape")) {
      if (!(origin.node().attributes().get("value") instanceof Attribute.Constant fill)) {
        return true;
      }
      elements = fill.value();
    }
    return elements != null
        && elements.type() != ElementType.STRING
        && Arrays.stream(elements.toDoubleArray()).allMatch(element -> element == 0);
  }

  /** Returns a list that is an attribute in old opsets, and an input in new ones. */
  static List<Size> numbers(Term value, String attribute, int input) {
    Node node = value.node();
    if (node.input(input).isEmpty()) {
      return Nodes.integers(node, attribute).stream().map(Size::of).toList();
    }
    List<Size> elements = value.operand(input).elements();
    return elements != null ? elements : List.of(Size.unknown(), Size.unknown());
  }

  /** Returns the only element of a value. */
  static Size number(Term value) {
    List<Size> elements = known(value.elements());
    require(elements.size() == 1);
    return elements.get(0);
  }

  static List<Size> shape(Term value) {
    return known(value.shape());
  }

  static long constant(Size size) {
    require(size.isConstant());
    return size.offset();
  }

  static <T> List<T> without(List<T> items, int position) {
    List<T> rest = new ArrayList<>(items);
    rest.remove(position);
    return rest;
  }
}

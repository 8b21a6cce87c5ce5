package ai.rondo.internal.axes;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the few numbers that a graph computes from shapes, so that "this number is T" is known as
 * well as "this axis is T". The real operators do whatever needs no symbols.
 */
final class Elements {
  /** The most elements that a value may have to be followed. */
  private static final int MOST = 64;

  /** Runs a node on constants, and returns its outputs by name, or none if it cannot. */
  private final BiFunction<Node, Map<String, Tensor>, Map<String, Tensor>> evaluator;

  Elements(BiFunction<Node, Map<String, Tensor>, Map<String, Tensor>> evaluator) {
    this.evaluator = evaluator;
  }

  static void setConstant(Term term, Tensor value) {
    term.constant = value;
    term.shape = sizes(value);
    if (value.size() <= MOST && value.type() != ElementType.STRING) {
      boolean whole =
          !value.type().isFloatingPoint()
              || Arrays.stream(value.toDoubleArray()).allMatch(x -> x == (int) x);
      term.elements = whole ? Arrays.stream(value.toLongArray()).mapToObj(Size::of).toList() : null;
    }
  }

  static List<Size> sizes(Tensor value) {
    return Arrays.stream(value.shape()).mapToObj(Size::of).toList();
  }

  /** Gives a site's result its elements, if they can be told. */
  void follow(Site s) {
    Term result = s.result;
    AxisRule rule = s.description.rule();
    List<Term> operands = result.operands();
    if (rule == AxisRule.SHAPE || rule == AxisRule.SIZE) {
      result.elements =
          rule == AxisRule.SHAPE ? LayoutRules.shapeElements(s) : List.of(Size.product(s.shape(0)));
    } else if (operands.stream()
        .allMatch(term -> term.constant != null && term.constant.size() <= MOST)) {
      Tensor value = evaluate(s, Map.of());
      if (value != null) {
        setConstant(result, value);
      }
      return;
    } else if (isSmall(result) && operands.stream().allMatch(term -> term.elements != null)) {
      result.elements = compute(s, operands);
    }
    List<Size> elements = result.elements;
    ElementType type = s.index.elementType(result.name);
    if (elements != null
        && type != null
        && type != ElementType.STRING
        && elements.stream().allMatch(Size::isConstant)) {
      result.constant =
          tensor(elements.stream().mapToLong(Size::offset).toArray(), result).cast(type);
    }
  }

  private @Nullable List<Size> compute(Site s, List<Term> operands) {
    if (s.description.rule() == AxisRule.ELEMENTWISE) {
      int count = (int) Size.product(Site.known(s.result.shape)).offset();
      List<List<Size>> lists = operands.stream().map(term -> Site.known(term.elements)).toList();
      if (lists.stream().anyMatch(list -> list.size() != 1 && list.size() != count)) {
        return null;
      }
      return IntStream.range(0, count)
          .mapToObj(i -> lists.stream().map(list -> list.get(i % list.size())).toArray(Size[]::new))
          .map(x -> arithmetic(s, x))
          .toList();
    }
    if (s.node.operator().equals("ReduceProd") && Size.product(Site.known(s.result.shape)).is(1)) {
      return List.of(Size.product(Site.known(operands.get(0).elements)));
    }
    if (s.description.rule() == AxisRule.CONCAT) {
      return moved(s, operands);
    }
    return s.description.rearranges() ? moved(s, operands.subList(0, 1)) : null;
  }

  private static Size arithmetic(Site s, Size[] x) {
    if (s.description.rearranges()) {
      if (s.index.elementType(s.result.name) != ElementType.BOOL) {
        return x[0];
      }
      return x[0].isPositive() ? Size.ONE : Size.unknown(x);
    }
    Size result =
        switch (s.node.operator()) {
          case "Add" -> x[0].plus(x[1]);
          case "Sub" -> x[0].minus(x[1]);
          case "Mul" -> x[0].times(x[1]);
          case "Neg" -> x[0].times(-1);
          case "Div" -> quotient(s, x[0], x[1]);
          case "Mod" -> remainder(s, x[0], x[1]);
          case "Less" -> x[0].minus(x[1]).isNonNegative() ? Size.ZERO : null;
          case "And" -> x[0].is(0) || x[1].is(0) ? Size.ZERO : null;
          case "Equal" -> equal(x[0], x[1]);
          case "Greater" -> x[0].minus(x[1]).isPositive() ? Size.ONE : null;
          case "Where" -> !x[0].isConstant() ? null : x[0].is(0) ? x[2] : x[1];
          default -> null;
        };
    return result != null ? result : Size.unknown(x);
  }

  /**
   * Div rounds integers towards zero. A dividend such as T − 3 is negative only for a sequence that
   * is shorter than the window it was computed for, so that is taken as rounding down.
   */
  private static @Nullable Size quotient(Site s, Size a, Size b) {
    Size whole = a.over(b);
    ElementType type = s.index.elementType(s.result.name);
    boolean floors =
        type != null && !type.isFloatingPoint() && (a.factor() > 0 || a.isNonNegative());
    return whole == null && floors && isDivisor(b) ? a.floorDiv(b.offset()) : whole;
  }

  private static @Nullable Size remainder(Site s, Size a, Size b) {
    boolean floors = Nodes.integer(s.node, "fmod", 0) == 0 || a.isNonNegative();
    return floors && isDivisor(b) ? a.minus(a.floorDiv(b.offset()).times(b)) : null;
  }

  private static boolean isDivisor(Size size) {
    return size.isConstant() && size.offset() > 0;
  }

  /** Exporters compare sizes with −1, which no size is. */
  private static @Nullable Size equal(Size a, Size b) {
    Size difference = a.minus(b);
    if (difference.isConstant()) {
      return Size.of(difference.is(0) ? 1 : 0);
    }
    boolean differ = difference.isPositive() || (b.is(-1) && a.factor() > 0);
    return differ ? Size.of(0) : null;
  }

  /** Runs a node on the positions of its data's elements, to see where each ends up. */
  private @Nullable List<Size> moved(Site s, List<Term> data) {
    List<Size> all = new ArrayList<>();
    Map<String, Tensor> positions = new HashMap<>();
    for (Term term : data) {
      int first = all.size();
      all.addAll(Site.known(term.elements));
      positions.put(term.name, tensor(LongStream.range(first, all.size()).toArray(), term));
    }
    Tensor moved = evaluate(s, positions);
    return moved == null
        ? null
        : Arrays.stream(moved.toLongArray()).mapToObj(position -> all.get((int) position)).toList();
  }

  private @Nullable Tensor evaluate(Site s, Map<String, Tensor> given) {
    Map<String, Tensor> inputs = new HashMap<>(given);
    for (Term operand : s.result.operands()) {
      if (operand.constant != null) {
        inputs.putIfAbsent(operand.name, operand.constant);
      }
    }
    return evaluator.apply(s.node, inputs).get(s.result.name);
  }

  private static Tensor tensor(long[] values, Term like) {
    return Tensor.wrap(
        values,
        Site.known(like.shape).stream().mapToInt(size -> (int) Site.constant(size)).toArray());
  }

  private static boolean isSmall(Term term) {
    List<Size> shape = term.shape;
    return shape != null
        && shape.stream().allMatch(size -> size.isConstant() && size.offset() >= 0)
        && Size.product(shape).offset() <= MOST;
  }
}

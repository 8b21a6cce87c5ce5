package ai.rondo.internal.graph;

import ai.rondo.graph.Node;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An expression to look for in a graph. A pattern that occurs twice in an expression stands for the
 * same value both times, and is the key by which a {@link Match} gives that value.
 *
 * <pre>{@code
 * Pattern x = any();
 * Pattern swish = commutative("Mul", x, op("Sigmoid", x));
 * }</pre>
 */
public final class Pattern {
  private enum Kind {
    ANY,
    FLOATS,
    NODE,
    COMMUTATIVE,
    OPTIONAL,
    EITHER
  }

  private final Kind kind;
  private final String operator;
  private final List<Pattern> operands;

  private Pattern(Kind kind, String operator, Pattern... operands) {
    this.kind = kind;
    this.operator = operator;
    this.operands = List.of(operands);
  }

  /** Matches any value, or an omitted input. */
  public static Pattern any() {
    return new Pattern(Kind.ANY, "");
  }

  /** Matches a constant of type float. */
  public static Pattern floats() {
    return new Pattern(Kind.FLOATS, "");
  }

  /** Matches the first output of a node whose first inputs match the operands. */
  public static Pattern op(String operator, Pattern... operands) {
    return new Pattern(Kind.NODE, operator, operands);
  }

  /** As {@link #op}, with the two operands in either order. */
  public static Pattern commutative(String operator, Pattern left, Pattern right) {
    return new Pattern(Kind.COMMUTATIVE, operator, left, right);
  }

  /** Matches the operand, with or without this operator applied to it. */
  public static Pattern optional(String operator, Pattern operand) {
    return new Pattern(Kind.OPTIONAL, operator, operand);
  }

  /** Matches what any of the choices does. */
  public static Pattern either(Pattern... choices) {
    return new Pattern(Kind.EITHER, "", choices);
  }

  /** Returns every way in which the pattern matches an expression that ends in this node. */
  public List<Match> matches(Node node, GraphIndex index) {
    return extend(new Match(index, node, Map.of(), List.of()), node.output(0));
  }

  /** Returns the matches that nothing else reads the inside of, so that fusing saves their work. */
  public List<Match> fusible(Node node, GraphIndex index) {
    List<Match> fusible = new ArrayList<>();
    for (Match match : matches(node, index)) {
      if (match.isClosed()) {
        fusible.add(match);
      }
    }
    return fusible;
  }

  private List<Match> extend(Match match, String value) {
    if (match.has(this)) {
      return match.value(this).equals(value) ? List.of(match) : List.of();
    }
    List<Match> found = new ArrayList<>(0);
    Node node = match.index().producer(value);
    if (kind == Kind.ANY || (kind == Kind.FLOATS && isFloats(match.index().constant(value)))) {
      found.add(match.with(this, value, null));
    } else if (node != null && node.operator().equals(operator) && node.output(0).equals(value)) {
      found.addAll(extendToInputs(match.with(this, value, node), node, false));
      if (kind == Kind.COMMUTATIVE) {
        found.addAll(extendToInputs(match.with(this, value, node), node, true));
      }
    }
    if (kind == Kind.OPTIONAL || kind == Kind.EITHER) {
      for (Pattern choice : operands) {
        found.addAll(choice.extend(match.with(this, value, null), value));
      }
    }
    return found;
  }

  private List<Match> extendToInputs(Match start, Node node, boolean swapped) {
    List<Match> matches = List.of(start);
    for (int i = 0; i < operands.size(); i++) {
      List<Match> longer = new ArrayList<>(0);
      for (Match match : matches) {
        longer.addAll(operands.get(i).extend(match, node.input(swapped ? 1 - i : i)));
      }
      matches = longer;
    }
    return matches;
  }

  private static boolean isFloats(@Nullable Tensor constant) {
    return constant != null && constant.type() == ElementType.FLOAT;
  }
}

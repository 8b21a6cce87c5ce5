package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.MIXED;
import static ai.rondo.internal.axes.Link.Plain.SAME;
import static ai.rondo.internal.axes.Link.Plain.STEPS;

import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.Description;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The axis rules of reductions, normalisations, products and recurrent nodes. */
final class LayerRules {
  private static final List<String> RUNNING = List.of("CumSum", "CumProd");

  private static final String ELLIPSIS = "...";

  private LayerRules() {}

  /** Mixes the axis that the description names and, if asked, all those after it. */
  static void along(Site s, boolean onward) {
    Description d = s.description;
    String attribute = d.has("attribute") ? d.words("attribute").get(0) : "axis";
    long axis =
        d.has("input") && s.has(d.number("input", 0))
            ? Site.constant(s.sizes(d.number("input", 0)).get(0))
            : Nodes.integer(s.node, attribute, d.number("axis", -1));
    mix(s, Site.axis(axis, s.rank(0)), onward);
  }

  static void softmax(Site s) {
    boolean flattens = s.index.opset("") < 13;
    mix(s, s.axisAttribute(flattens ? 1 : -1, s.rank(0)), flattens);
  }

  private static void mix(Site s, int first, boolean onward) {
    boolean resizes = s.description.has("resizes") || s.output > 0;
    boolean sums = RUNNING.contains(s.node.operator()) && Nodes.integer(s.node, "reverse", 0) == 0;
    Link.Effect effect = sums ? Link.Plain.SUMS : MIXED;
    for (int axis = 0; axis < s.rank(0); axis++) {
      Size size = s.shape(0).get(axis);
      boolean mixed = axis == first || (onward && axis > first);
      s.add(mixed && resizes ? Size.unknown(size) : size, 0, axis, mixed ? effect : SAME);
    }
  }

  static void leading(Site s) {
    s.keep(0, 0, s.description.number("keep", 0));
    while (s.axes.size() < s.description.number("rank", s.rank(0))) {
      s.add(Size.unknown());
    }
  }

  static void globalPool(Site s) {
    s.keep(0, 0, 2);
    s.axes.addAll(Collections.nCopies(s.rank(0) - 2, Size.ONE));
  }

  /** In training, the statistics are taken over every axis but the channels. */
  static void batchNorm(Site s) {
    if (s.output > 0 || Nodes.integer(s.node, "spatial", 1) != 1) {
      throw new Site.Undecided();
    }
    boolean training =
        Nodes.integer(s.node, "training_mode", 0) != 0
            || !s.node.outputs().stream().skip(1).allMatch(String::isEmpty);
    for (int axis = 0; axis < s.rank(0); axis++) {
      s.add(s.shape(0).get(axis), 0, axis, training || axis == 1 ? MIXED : SAME);
    }
  }

  static void reduce(Site s) {
    int rank = s.rank(0);
    List<Integer> reduced =
        s.description.has("axis")
            ? List.of(s.axisAttribute(s.description.number("axis", 0), rank))
            : s.axes("axes", 1, rank);
    boolean all = reduced.isEmpty() && Nodes.integer(s.node, "noop_with_empty_axes", 0) == 0;
    for (int axis = 0; axis < rank; axis++) {
      if (!all && !reduced.contains(axis)) {
        s.keep(0, axis);
      } else if (Nodes.integer(s.node, "keepdims", 1) != 0) {
        s.add(Size.ONE);
      }
    }
  }

  static void matMul(Site s) {
    List<Integer> factors = s.operands(List.of(0, 1));
    int left = factors.get(0);
    int right = factors.get(1);
    s.broadcast(factors, 2);
    if (s.rank(left) > 1) {
      s.keep(left, s.rank(left) - 2);
    }
    if (s.rank(right) > 1) {
      s.keep(right, s.rank(right) - 1);
    }
  }

  static void gemm(Site s) {
    List<Integer> operands = s.operands(List.of(0, 1, 2));
    int addend = operands.get(2);
    for (int side = 0; side < 2; side++) {
      s.shape(operands.get(side), 2);
      boolean transposed = Nodes.integer(s.node, side == 0 ? "transA" : "transB", 0) != 0;
      Map<Integer, Integer> axisByInput =
          new TreeMap<>(Map.of(operands.get(side), transposed ? 1 - side : side));
      if (s.has(addend) && s.rank(addend) >= 2 - side) {
        axisByInput.put(addend, s.rank(addend) - 2 + side);
      }
      s.broadcast(axisByInput);
    }
  }

  /**
   * The axes of an ellipsis are given digits as their labels, so that they line up on the right.
   */
  static void einsum(Site s) {
    String[] sides = Nodes.text(s.node, "equation", "").replace(" ", "").split("->", -1);
    String[] terms = sides[0].split(",", -1);
    String unnamed = "";
    for (int i = 0; i < terms.length; i++) {
      int named = terms[i].replace(ELLIPSIS, "").length();
      String digits =
          terms[i].contains(ELLIPSIS) ? "9876543210".substring(10 - (s.rank(i) - named)) : "";
      terms[i] = terms[i].replace(ELLIPSIS, digits);
      s.shape(i, terms[i].length());
      unnamed = digits.length() > unnamed.length() ? digits : unnamed;
    }
    String output = sides.length > 1 ? sides[1] : ELLIPSIS + loneLetters(sides[0]);
    for (char label : output.replace(ELLIPSIS, unnamed).toCharArray()) {
      Map<Integer, Integer> axisByInput = new TreeMap<>();
      for (int i = 0; i < terms.length; i++) {
        if (terms[i].indexOf(label) != terms[i].lastIndexOf(label)) {
          throw new Site.Undecided();
        }
        if (terms[i].indexOf(label) >= 0) {
          axisByInput.put(i, terms[i].indexOf(label));
        }
      }
      s.broadcast(axisByInput);
    }
  }

  private static String loneLetters(String terms) {
    return terms
        .chars()
        .filter(c -> Character.isLetter(c) && terms.indexOf(c) == terms.lastIndexOf(c))
        .sorted()
        .mapToObj(Character::toString)
        .collect(Collectors.joining());
  }

  /**
   * A sequence is [T,D,N,H] and a final state [D,N,H]. With {@code layout=1} they are [N,T,D,H] and
   * [N,D,H].
   */
  static void recurrent(Site s) {
    int time = Recurrence.timeAxis(s.node);
    int states = Recurrence.states(s.node).size();
    List<Size> x = s.shape(0, 3);
    if (time == 1) {
      rows(s, time, states);
    }
    if (s.output >= 1 && s.output <= states) {
      s.link(0, time, Link.DROPPED, STEPS);
    } else {
      s.add(x.get(time), 0, time, STEPS);
    }
    s.add(Size.of(Recurrence.direction(s.node).equals("bidirectional") ? 2 : 1));
    if (time == 0) {
      rows(s, time, states);
    }
    s.add(stateSize(s, s.output >= 1 && s.output <= states ? s.output - 1 : 0));
  }

  private static void rows(Site s, int time, int states) {
    int lengths = Recurrence.lengthsInput(s.node);
    for (int input = lengths; input <= lengths + states; input++) {
      if (s.has(input)) {
        s.shape(input, input == lengths ? 1 : 3);
        s.link(input, input == lengths ? 0 : 1 - time, s.axes.size(), SAME);
      }
    }
    s.keep(0, 1 - time);
  }

  /** Input 2 is R, [D,gates·H,H], or SRU's B, [D,2H]. */
  private static Size stateSize(Site s, int state) {
    long given = Nodes.integer(s.node, Recurrence.sizeAttribute(s.node, state), -1);
    if (given >= 0) {
      return Size.of(given);
    }
    List<Size> shape = s.has(2) ? s.input(2).shape : null;
    Size size =
        shape == null ? null : shape.size() == 3 ? shape.get(2) : shape.get(1).over(Size.of(2));
    return size == null ? Size.unknown() : size;
  }
}

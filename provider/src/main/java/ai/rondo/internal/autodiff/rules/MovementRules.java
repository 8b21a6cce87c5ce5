package ai.rondo.internal.autodiff.rules;

import static ai.rondo.internal.autodiff.rules.Unary.add;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The rules of operators that move elements without changing them.
 *
 * <p>Most share one idea: run the operator on the <em>positions</em> of its input's elements, which
 * tells where each output element came from, and add the gradient back there. That holds for every
 * mode and version, and for fixed shapes and indices the positions are worked out only once. The
 * gradient of a sequence is one vector, over the elements of all its tensors in order.
 */
final class MovementRules {
  private MovementRules() {}

  static void register(Map<String, Rule> rules) {
    for (String operator : List.of("Reshape", "Flatten", "Squeeze", "Unsqueeze")) {
      add(rules, operator, (b, x, y, dy) -> b.reshape(dy, b.shape(x)));
    }
    for (String operator :
        List.of(
            "Slice",
            "Tile",
            "Compress",
            "DepthToSpace",
            "SpaceToDepth",
            "GatherElements",
            "GatherND",
            "SequenceAt",
            "SequenceErase",
            "SplitToSequence",
            "ConcatFromSequence")) {
      add(rules, operator, (b, x, y, dy) -> b.scatterAdd(dy, b.again(b.positions(x)), x));
    }
    for (String operator : List.of("Identity", "Optional", "OptionalGetElement")) {
      add(rules, operator, (b, x, y, dy) -> dy);
    }
    add(rules, "Expand", (b, x, y, dy) -> b.sumLike(dy, x));
    add(rules, "Trilu", (b, x, y, dy) -> b.again(dy));
    add(rules, "ReverseSequence", (b, x, y, dy) -> b.again(dy));
    add(rules, "Transpose", MovementRules::transpose);
    add(rules, "Gather", MovementRules::gather);
    add(rules, "Split", MovementRules::split);
    rules.put("Concat", MovementRules::concat);
    rules.put("Pad", MovementRules::pad);
    rules.put("OneHot", MovementRules::oneHot);
    rules.put("Range", MovementRules::range);
    rules.put("ScatterElements", b -> scatter(b, "GatherElements"));
    rules.put("ScatterND", b -> scatter(b, "GatherND"));
    rules.put("SequenceInsert", b -> merge(b, 0, 1));
    rules.put("SequenceConstruct", b -> merge(b, IntStream.range(0, b.inputCount()).toArray()));
  }

  /** Traces each of several inputs through the operator, with position 0 for the others. */
  private static void merge(Backward b, int... sources) {
    List<Wire> blank = b.inputs(b.inputCount());
    for (int source : sources) {
      blank.set(
          source, b.x(source).apply(Domains.own("Positions"), Map.of("blank", Attribute.of(1))));
    }
    for (int source : sources) {
      b.give(
          source,
          () -> {
            List<Wire> operands = new ArrayList<>(blank);
            operands.set(source, b.positions(b.x(source)));
            return b.scatterAdd(b.dy(0), b.again(operands), b.x(source));
          });
    }
  }

  private static Wire transpose(Backward b, Wire x, Wire y, Wire dy) {
    long[] permutation = b.attributes().getLongs("perm");
    long[] inverse = new long[permutation.length];
    for (int i = 0; i < permutation.length; i++) {
      inverse[Shapes.axis(permutation[i], permutation.length)] = i;
    }
    return inverse.length == 0 ? b.again(dy) : dy.transpose(inverse);
  }

  /** Traces whole slices, so that an embedding costs one position per row. */
  private static Wire gather(Backward b, Wire x, Wire y, Wire dy) {
    return b.scatterAdd(dy, b.again(b.positions(x, b.attributes().getLong("axis"))), x);
  }

  private static Wire split(Backward b, Wire x, Wire y, Wire dy) {
    Wire[] parts = new Wire[b.node().outputs().size()];
    Arrays.setAll(parts, i -> b.hasDy(i) ? b.dy(i) : b.fill(0, b.save("Split", i)));
    return b.concat(b.attributes().getLong("axis"), parts);
  }

  private static void concat(Backward b) {
    List<Wire> operands = new ArrayList<>(List.of(b.dy(0)));
    b.inputs(b.inputCount()).forEach(part -> operands.add(b.shape(part)));
    b.giveFused(Domains.own("ConcatGrad"), b.node().attributes(), operands, b.inputCount());
  }

  private static void pad(Backward b) {
    Map<String, Attribute> attributes = new HashMap<>(b.node().attributes());
    attributes.remove("value");
    List<Wire> operands = b.inputs(b.inputCount());
    operands.set(0, b.positions(b.x(0)));
    if (b.has(2)) {
      operands.set(2, b.graph().wire(""));
    }
    Wire origins = b.graph().op("Pad", attributes, 1, operands).get(0);
    b.give(0, () -> b.scatterAdd(b.dy(0), origins, b.x(0)));
    b.giveSummed(2, () -> b.onlyWhere(b.isZero(origins), b.dy(0)));
  }

  private static void oneHot(Backward b) {
    b.flat(0);
    b.flat(1);
    if (b.needs(2)) {
      merge(b, 2);
    }
  }

  private static void range(Backward b) {
    Wire dy = b.dy(0);
    b.giveSummed(0, () -> dy);
    b.flat(1);
    b.giveSummed(2, () -> dy.mul(b.castLike(b.shift(b.positions(dy), -1), dy)));
  }

  private static void scatter(Backward b, String gather) {
    String reduction =
        b.attributes().has("reduction") ? b.attributes().getString("reduction") : "none";
    if (reduction.equals("none")) {
      merge(b, 0, 2);
      return;
    }
    Map<String, Attribute> axis = new HashMap<>(b.node().attributes());
    axis.remove("reduction");
    Map<String, Attribute> adding =
        b.node().withAttribute("reduction", Attribute.of("add")).attributes();
    UnaryOperator<Wire> atUpdates = whole -> whole.apply(gather, axis, b.x(1));
    Wire data = b.x(0);
    Wire updates = b.x(2);
    Wire dy = b.dy(0);
    switch (reduction) {
      case "add" -> {
        b.give(0, () -> dy);
        b.give(2, () -> atUpdates.apply(dy));
      }
      case "mul" -> {
        b.give(0, () -> b.again(dy));
        b.give(
            2,
            () -> {
              // The product of the other factors, found without dividing by zero.
              Wire zero = b.castLike(b.isZero(updates), updates);
              Wire nonZero = updates.add(zero);
              Wire zeros = b.fill(0, data).apply(b.node().operator(), adding, b.x(1), zero);
              Wire others =
                  atUpdates.apply(dy.mul(b.again(List.of(data, b.x(1), nonZero)))).div(nonZero);
              return b.onlyWhere(b.equal(atUpdates.apply(zeros), zero), others);
            });
      }
      default -> {
        // Max and min: the elements that tie share the gradient evenly.
        Wire dataWins = b.equal(data, b.y(0));
        Wire updateWins = b.equal(updates, atUpdates.apply(b.y(0)));
        Wire share =
            dy.div(
                b.castLike(dataWins, data)
                    .apply(b.node().operator(), adding, b.x(1), b.castLike(updateWins, data)));
        b.give(0, () -> b.onlyWhere(dataWins, share));
        b.give(2, () -> b.onlyWhere(updateWins, atUpdates.apply(share)));
      }
    }
  }
}

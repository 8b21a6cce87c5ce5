package ai.rondo.internal.autodiff.rules;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Einsum's rule: an operand's gradient is the Einsum of dY with all the other operands. */
final class EinsumRule {
  private static final String ELLIPSIS = "...";

  private EinsumRule() {}

  static void apply(Backward b) {
    String equation = b.attributes().getString("equation").replace(" ", "");
    int arrow = equation.indexOf("->");
    String left = arrow < 0 ? equation : equation.substring(0, arrow);
    String result = arrow < 0 ? implicitResult(left) : equation.substring(arrow + 2);
    List<String> terms = List.of(left.split(",", -1));
    if (terms.size() != b.inputCount()) {
      throw new InvalidModelException(
          "equation \"%s\" has %s terms, expected %s"
              .formatted(equation, terms.size(), b.inputCount()));
    }
    b.giveEach(input -> gradient(b, terms, result, input));
  }

  private static Wire gradient(Backward b, List<String> terms, String result, int input) {
    List<String> others = new ArrayList<>(terms);
    others.set(input, result);
    List<Wire> operands = b.inputs(b.inputCount());
    operands.set(input, b.dy(0));
    String sources = String.join(",", others);

    // The gradient is laid out as the batch axes and then each of the operand's labels once.
    String term = terms.get(input);
    String labels = distinctLabels(term);
    StringBuilder reached = new StringBuilder(sources.contains(ELLIPSIS) ? ELLIPSIS : "");
    List<Long> summedAway = new ArrayList<>();
    for (int i = 0; i < labels.length(); i++) {
      if (sources.indexOf(labels.charAt(i)) >= 0) {
        reached.append(labels.charAt(i));
      } else {
        summedAway.add((long) i - labels.length());
      }
    }
    Wire gradient = einsum(b, sources + "->" + reached, operands);
    if (!summedAway.isEmpty()) {
      gradient = gradient.unsqueeze(summedAway.stream().mapToLong(Long::longValue).toArray());
    }

    Wire x = b.x(input);
    String layout = term.contains(ELLIPSIS) ? ELLIPSIS + labels : labels;
    if (layout.equals(term)) {
      return fit(b, gradient, x);
    }
    Wire origins = einsum(b, term + "->" + layout, List.of(b.positions(x)));
    return b.scatterAdd(fit(b, gradient, origins), origins, x);
  }

  /** Repeats along the axes that only the operand has, and sums along those that it lacks. */
  private static Wire fit(Backward b, Wire gradient, Wire like) {
    return b.sumLike(b.expand(gradient, b.shape(like)), like);
  }

  private static Wire einsum(Backward b, String equation, List<Wire> operands) {
    return b.graph().op("Einsum", Map.of("equation", Attribute.of(equation)), 1, operands).get(0);
  }

  private static String distinctLabels(String term) {
    StringBuilder labels = new StringBuilder();
    term.chars().filter(Character::isLetter).distinct().forEach(labels::appendCodePoint);
    return labels.toString();
  }

  /** Returns the batch axes and then, in order of their codes, the labels that occur once. */
  private static String implicitResult(String terms) {
    StringBuilder result = new StringBuilder(terms.contains(ELLIPSIS) ? ELLIPSIS : "");
    distinctLabels(terms)
        .chars()
        .filter(label -> terms.indexOf(label) == terms.lastIndexOf(label))
        .sorted()
        .forEach(result::appendCodePoint);
    return result.toString();
  }
}

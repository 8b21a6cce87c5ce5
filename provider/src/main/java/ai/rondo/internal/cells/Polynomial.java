package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.internal.axes.Term;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A sum of products, element by element. Multiplied out, {@code n + z·(h − n)} and {@code (1 − z)·n
 * + z·h} are the same, so a cell is known by what it computes.
 *
 * @param terms the coefficient of each product; the empty product is the number 1
 */
record Polynomial(Map<Set<Factor>, Double> terms) {
  /** What cannot be multiplied out further. */
  sealed interface Factor permits Part, Product {}

  /** The matrix product of some columns with a block of weights. */
  record Product(Part operand, Block weights) implements Factor {}

  /**
   * A block of a matrix, given by its first row and column.
   *
   * @param byOutput whether the matrix is stored with one row for each output, as PyTorch does
   */
  record Block(Term matrix, boolean byOutput, int firstInput, int firstOutput) {}

  private static final int MAX_TERMS = 64;

  static Polynomial of(double number) {
    return new Polynomial(Map.of(Set.of(), 1.0)).times(number);
  }

  static Polynomial of(Factor factor) {
    return new Polynomial(Map.of(Set.of(factor), 1.0));
  }

  Polynomial plus(Polynomial other) {
    Map<Set<Factor>, Double> sum = new LinkedHashMap<>(terms);
    other.terms.forEach((product, coefficient) -> sum.merge(product, coefficient, Double::sum));
    sum.values().removeIf(coefficient -> coefficient == 0);
    require(sum.size() <= MAX_TERMS);
    return new Polynomial(sum);
  }

  Polynomial times(double number) {
    require(Double.isFinite(number));
    Map<Set<Factor>, Double> scaled = new LinkedHashMap<>(terms);
    scaled.replaceAll((product, coefficient) -> coefficient * number);
    return new Polynomial(scaled);
  }

  /** No standard cell squares anything, so a factor that comes twice does not fit. */
  Polynomial times(Polynomial other) {
    Polynomial sum = new Polynomial(Map.of());
    for (Map.Entry<Set<Factor>, Double> left : terms.entrySet()) {
      for (Map.Entry<Set<Factor>, Double> right : other.terms.entrySet()) {
        Set<Factor> product = new LinkedHashSet<>(left.getKey());
        right.getKey().forEach(factor -> require(product.add(factor)));
        sum = sum.plus(new Polynomial(Map.of(product, left.getValue() * right.getValue())));
      }
    }
    return sum;
  }

  /** Returns the sum of the terms that don't have a factor. */
  Polynomial without(Factor factor) {
    Map<Set<Factor>, Double> rest = new LinkedHashMap<>(terms);
    rest.keySet().removeIf(product -> product.contains(factor));
    return new Polynomial(rest);
  }

  /** Returns what a factor is multiplied by. */
  Polynomial over(Factor factor) {
    Map<Set<Factor>, Double> quotient = new LinkedHashMap<>();
    terms.forEach(
        (product, coefficient) -> {
          Set<Factor> rest = new LinkedHashSet<>(product);
          if (rest.remove(factor)) {
            quotient.put(rest, coefficient);
          }
        });
    return new Polynomial(quotient);
  }

  /** Returns the factors that are not matrix products, each once. */
  List<Part> parts() {
    return terms.keySet().stream()
        .flatMap(Set::stream)
        .filter(Part.class::isInstance)
        .map(Part.class::cast)
        .distinct()
        .toList();
  }

  /** Returns the one part that this consists of. */
  Part sole() {
    List<Part> parts = parts();
    require(parts.size() == 1 && equals(of(parts.get(0))));
    return parts.get(0);
  }
}

package ai.rondo.internal.axes;

import ai.rondo.internal.axes.Arithmetic.Operation;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A number that is known only when the model runs, equal only to itself. It may have a formula,
 * such as T / 2, and equal formulas give the same symbol.
 */
final class Symbol implements Comparable<Symbol> {
  /** An operation on two sizes or, for a sum, on any number of them. */
  record Formula(Operation operation, List<Size> operands) {}

  private static final AtomicLong COUNT = new AtomicLong();

  /** This symbol, and all that it was derived from. */
  final Set<Symbol> sources = new HashSet<>(Set.of(this));

  final @Nullable Formula formula;
  final boolean positive;

  /** A symbol without a formula stands for a size, so it counts as 0 or more. */
  final boolean nonNegative;

  private final long age = COUNT.incrementAndGet();

  /** The symbols of the formulas in which this symbol is the newest. */
  private final Map<Formula, Symbol> derived = new ConcurrentHashMap<>(0);

  Symbol(boolean positive, List<Size> operands, @Nullable Formula formula) {
    this.positive = positive;
    this.formula = formula;
    operands.forEach(size -> size.symbols().forEach(source -> sources.addAll(source.sources)));
    nonNegative =
        formula == null
            || (formula.operation == Operation.MAX
                ? operands.stream().anyMatch(Size::isNonNegative)
                : operands.stream().allMatch(Size::isNonNegative));
  }

  /** Returns the one symbol of a formula, in which some operand is not constant. */
  static Symbol of(Operation operation, List<Size> operands) {
    Symbol newest =
        operands.stream()
            .flatMap(size -> size.symbols().stream())
            .max(Comparator.naturalOrder())
            .orElseThrow();
    return newest.derived.computeIfAbsent(
        new Formula(operation, operands), formula -> new Symbol(false, operands, formula));
  }

  Size size() {
    return new Size(1, List.of(this), 0);
  }

  @Override
  public int compareTo(Symbol other) {
    return Long.compare(age, other.age);
  }
}

package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Arithmetic.Operation.MAX;
import static ai.rondo.internal.axes.Arithmetic.Operation.MIN;
import static ai.rondo.internal.axes.Arithmetic.Operation.PRODUCT;
import static ai.rondo.internal.axes.Arithmetic.Operation.QUOTIENT;
import static ai.rondo.internal.axes.Arithmetic.Operation.SUM;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole number that may be known only when the model runs: factor · symbols + offset. A result
 * that has no such form, such as N + T or T / 2, becomes a {@link Symbol} with a formula.
 *
 * @param symbols the symbols that are multiplied, oldest first; none for a constant
 */
public record Size(long factor, List<Symbol> symbols, long offset) {
  public static final Size ZERO = of(0);
  public static final Size ONE = of(1);

  public static Size of(long value) {
    return new Size(0, List.of(), value);
  }

  /** Returns a new symbol, for a number that is computed from these in some way. */
  public static Size unknown(Size... operands) {
    return new Symbol(false, List.of(operands), null).size();
  }

  /** Returns a new symbol for a number that is at least 1, such as the rows of a batch. */
  static Size positive() {
    return new Symbol(true, List.of(), null).size();
  }

  static Size product(List<Size> sizes) {
    return sizes.stream().reduce(ONE, Size::times);
  }

  /** Returns the greatest common divisor of two numbers, whatever their signs. */
  public static long gcd(long a, long b) {
    return b == 0 ? Math.abs(a) : gcd(b, a % b);
  }

  /** Returns whether this is a constant, which is then its offset. */
  public boolean isConstant() {
    return symbols.isEmpty();
  }

  public boolean is(long value) {
    return isConstant() && offset == value;
  }

  /** Returns the number, if these give a value for each symbol that it is made from. */
  public OptionalLong valueWith(Map<Size, Integer> known) {
    Map<Size, Long> numbers = new HashMap<>();
    known.forEach((size, value) -> numbers.put(size, (long) value));
    Long value = compute(Arithmetic.LONGS, numbers);
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /**
   * Works out the number, or returns null if a symbol has neither a value nor a formula.
   *
   * @param known the values of symbols, to which those that are worked out here are added
   */
  public <N> @Nullable N compute(Arithmetic<N> arithmetic, Map<Size, N> known) {
    if (isConstant()) {
      return arithmetic.constant(offset);
    }
    N result = factor == 1 ? null : arithmetic.constant(factor);
    for (Symbol symbol : symbols) {
      N value = known.get(symbol.size());
      if (value == null && symbol.formula != null) {
        for (Size operand : symbol.formula.operands()) {
          N next = operand.compute(arithmetic, known);
          if (next == null) {
            return null;
          }
          value = value == null ? next : arithmetic.apply(symbol.formula.operation(), value, next);
        }
      }
      if (value == null) {
        return null;
      }
      known.put(symbol.size(), value);
      result = result == null ? value : arithmetic.apply(PRODUCT, value, result);
    }
    return offset == 0 || result == null
        ? result
        : arithmetic.apply(SUM, result, arithmetic.constant(offset));
  }

  /** Returns the largest number that is sure to divide this, such as 4 for 4·T + 8. */
  public long coefficient() {
    return Math.abs(isConstant() ? offset : asProduct().factor);
  }

  /** Returns whether this is sure to be at least 1. */
  boolean isPositive() {
    return factor >= 0 && offset > -factor && symbols.stream().allMatch(symbol -> symbol.positive);
  }

  /** Returns whether this is sure to be at least 0. */
  boolean isNonNegative() {
    return factor >= 0 && offset >= 0 && symbols.stream().allMatch(symbol -> symbol.nonNegative);
  }

  /** Returns whether this changes, or may change, with any symbol of the other. */
  public boolean dependsOn(Size other) {
    return symbols.stream()
        .anyMatch(symbol -> !Collections.disjoint(symbol.sources, other.symbols));
  }

  /** Returns whether this and the other may both change with some symbol. */
  boolean sharesSourceWith(Size other) {
    return other.symbols.stream()
        .flatMap(symbol -> symbol.sources.stream())
        .anyMatch(source -> dependsOn(source.size()));
  }

  /** Returns whether this can be worked out from one symbol alone. */
  public boolean followsFrom(Size symbol) {
    return valueWith(Map.of(symbol, 1)).isPresent();
  }

  public Size plus(long amount) {
    return new Size(factor, symbols, Math.addExact(offset, amount));
  }

  public Size plus(Size other) {
    if (isConstant() || other.isConstant()) {
      return isConstant() ? other.plus(offset) : plus(other.offset);
    }
    return sum(Stream.concat(terms().stream(), other.terms().stream()).toList());
  }

  public Size minus(Size other) {
    return plus(other.times(-1));
  }

  public Size times(long amount) {
    return isConstant()
        ? of(Math.multiplyExact(offset, amount))
        : sum(terms().stream().map(term -> term.scaled(amount)).toList());
  }

  public Size times(Size other) {
    if (isConstant() || other.isConstant()) {
      return isConstant() ? other.times(offset) : times(other.offset);
    }
    if (symbols.size() + other.symbols.size() > Byte.SIZE) {
      return unknown(this, other);
    }
    Size a = asProduct();
    Size b = other.asProduct();
    return new Size(
        Math.multiplyExact(a.factor, b.factor),
        Stream.concat(a.symbols.stream(), b.symbols.stream()).sorted().toList(),
        0);
  }

  /** Returns the quotient if it is sure to be whole, and otherwise null. */
  public @Nullable Size over(Size divisor) {
    if (divisor.is(0)) {
      return null;
    }
    if (isConstant()) {
      return divisor.isConstant() && offset % divisor.offset == 0
          ? of(offset / divisor.offset)
          : null;
    }
    Size a = asProduct();
    Size b = divisor.isConstant() ? divisor : divisor.asProduct();
    long scale = b.factor + b.offset;
    List<Symbol> left = new ArrayList<>(a.symbols);
    if (a.factor % scale != 0 || !b.symbols.stream().allMatch(left::remove)) {
      return null;
    }
    return left.isEmpty() ? of(a.factor / scale) : new Size(1, left, 0).times(a.factor / scale);
  }

  /** Returns the quotient by a positive number, rounded down. */
  public Size floorDiv(long divisor) {
    if (divisor <= 0) {
      throw new ArithmeticException("a size is divided by " + divisor);
    }
    if (isConstant() || divisor == 1) {
      return isConstant() ? of(Math.floorDiv(offset, divisor)) : this;
    }
    // Equal quotients get one form: a positive factor, in lowest terms, and a small offset.
    if (factor < 0) {
      return times(-1).plus(divisor - 1).floorDiv(divisor).times(-1);
    }
    Size variable = plus(-offset);
    long common = gcd(variable.coefficient(), divisor);
    if (common > 1) {
      Size reduced = Site.known(variable.over(of(common)));
      return reduced.plus(Math.floorDiv(offset, common)).floorDiv(divisor / common);
    }
    Size dividend = variable.plus(Math.floorMod(offset, divisor));
    return Symbol.of(QUOTIENT, List.of(dividend, of(divisor)))
        .size()
        .plus(Math.floorDiv(offset, divisor));
  }

  public Size min(Size other) {
    return other.minus(this).isNonNegative()
        ? this
        : minus(other).isNonNegative() ? other : Symbol.of(MIN, List.of(this, other)).size();
  }

  public Size max(Size other) {
    return minus(other).isNonNegative()
        ? this
        : other.minus(this).isNonNegative() ? other : Symbol.of(MAX, List.of(this, other)).size();
  }

  private Size scaled(long amount) {
    return new Size(
        Math.multiplyExact(factor, amount), symbols, Math.multiplyExact(offset, amount));
  }

  /** Returns the constants and products that add up to this. */
  private List<Size> terms() {
    Symbol.Formula formula = symbols.size() == 1 ? symbols.get(0).formula : null;
    List<Size> terms = new ArrayList<>(List.of(of(offset)));
    if (formula != null && formula.operation() == SUM) {
      formula.operands().forEach(term -> terms.add(term.scaled(factor)));
    } else {
      terms.add(new Size(factor, symbols, 0));
    }
    return terms;
  }

  /** Adds up constants and products. Like terms are merged, so equal sums are equal sizes. */
  private static Size sum(List<Size> terms) {
    Map<Symbol[], Long> factors = new TreeMap<>(Arrays::compare);
    long constant = 0;
    for (Size term : terms) {
      constant = Math.addExact(constant, term.offset);
      factors.merge(term.symbols.toArray(new Symbol[0]), term.factor, Math::addExact);
    }
    List<Size> products = new ArrayList<>();
    factors.values().removeIf(factor -> factor == 0);
    factors.forEach((symbols, factor) -> products.add(new Size(factor, List.of(symbols), 0)));
    Size variable =
        products.isEmpty()
            ? ZERO
            : products.size() == 1 ? products.get(0) : Symbol.of(SUM, products).size();
    return variable.plus(constant);
  }

  /** Writes a size that is not constant without an offset, such as 4·T + 8 as 4·(T + 2). */
  private Size asProduct() {
    List<Size> terms = terms().stream().filter(term -> !term.is(0)).toList();
    if (terms.size() == 1) {
      return this;
    }
    long common = terms.stream().mapToLong(term -> term.factor + term.offset).reduce(0, Size::gcd);
    List<Size> reduced =
        terms.stream()
            .map(term -> new Size(term.factor / common, term.symbols, term.offset / common))
            .toList();
    return new Size(common, List.of(Symbol.of(SUM, reduced)), 0);
  }
}

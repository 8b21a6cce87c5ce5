package ai.rondo.internal.axes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole number that may be known only when the model runs: factor · symbols + offset. A result
 * that has no such form becomes a new symbol, which remembers what it was derived from.
 *
 * @param symbols the symbols that are multiplied, oldest first; none for a constant
 */
public record Size(long factor, List<Symbol> symbols, long offset) {
  public static final Size ONE = of(1);

  /** An unknown number, equal only to itself. */
  static final class Symbol implements Comparable<Symbol> {
    private static final AtomicLong COUNT = new AtomicLong();

    private final long age = COUNT.incrementAndGet();

    /** This symbol, and all that it was derived from. */
    private final Set<Symbol> sources = new HashSet<>(Set.of(this));

    private final boolean positive;

    Symbol(boolean positive) {
      this.positive = positive;
    }

    @Override
    public int compareTo(Symbol other) {
      return Long.compare(age, other.age);
    }
  }

  public static Size of(long value) {
    return new Size(0, List.of(), value);
  }

  /** Returns a new symbol, for a number that is computed from these in some way. */
  public static Size unknown(Size... operands) {
    Symbol symbol = new Symbol(false);
    for (Size operand : operands) {
      operand.symbols.forEach(source -> symbol.sources.addAll(source.sources));
    }
    return new Size(1, List.of(symbol), 0);
  }

  /** Returns a new symbol for a number that is at least 1, such as the rows of a batch. */
  static Size positive() {
    return new Size(1, List.of(new Symbol(true)), 0);
  }

  static Size product(List<Size> sizes) {
    return sizes.stream().reduce(ONE, Size::times);
  }

  /** Returns whether this is a constant, which is then its offset. */
  public boolean isConstant() {
    return symbols.isEmpty();
  }

  public boolean is(long value) {
    return isConstant() && offset == value;
  }

  /** Returns the number, if these give a value for each of its symbols. */
  public OptionalLong valueWith(Map<Size, Integer> known) {
    long product = factor;
    for (Symbol symbol : symbols) {
      Integer value = known.get(new Size(1, List.of(symbol), 0));
      if (value == null) {
        return OptionalLong.empty();
      }
      product *= value;
    }
    return OptionalLong.of(product + offset);
  }

  /** Returns whether this is sure to be at least 1. */
  boolean isPositive() {
    return factor >= 0 && offset > -factor && symbols.stream().allMatch(symbol -> symbol.positive);
  }

  /** Returns whether this changes, or may change, with any symbol of the other. */
  boolean dependsOn(Size other) {
    return symbols.stream()
        .anyMatch(symbol -> !Collections.disjoint(symbol.sources, other.symbols));
  }

  Size plus(long amount) {
    return plus(of(amount));
  }

  Size plus(Size other) {
    if (!isConstant() && !other.isConstant() && !symbols.equals(other.symbols)) {
      return unknown(this, other);
    }
    return normal(
        Math.addExact(factor, other.factor),
        isConstant() ? other.symbols : symbols,
        Math.addExact(offset, other.offset));
  }

  Size minus(Size other) {
    return plus(other.times(of(-1)));
  }

  public Size times(Size other) {
    if (other.isConstant()) {
      return normal(
          Math.multiplyExact(factor, other.offset),
          symbols,
          Math.multiplyExact(offset, other.offset));
    }
    if (isConstant()) {
      return other.times(this);
    }
    if (offset != 0 || other.offset != 0 || symbols.size() + other.symbols.size() > Byte.SIZE) {
      return unknown(this, other);
    }
    return normal(
        Math.multiplyExact(factor, other.factor),
        Stream.concat(symbols.stream(), other.symbols.stream()).sorted().toList(),
        0);
  }

  /** Returns the quotient if it is sure to be whole, and otherwise null. */
  @Nullable Size over(Size divisor) {
    if (divisor.is(0)) {
      return null;
    }
    if (equals(divisor)) {
      return ONE;
    }
    if (divisor.isConstant()) {
      boolean whole = factor % divisor.offset == 0 && offset % divisor.offset == 0;
      return whole ? normal(factor / divisor.offset, symbols, offset / divisor.offset) : null;
    }
    List<Symbol> left = new ArrayList<>(symbols);
    boolean whole =
        offset == 0
            && divisor.offset == 0
            && factor % divisor.factor == 0
            && divisor.symbols.stream().allMatch(left::remove);
    return whole ? normal(factor / divisor.factor, left, 0) : null;
  }

  private static Size normal(long factor, List<Symbol> symbols, long offset) {
    return factor == 0 || symbols.isEmpty()
        ? of(factor + offset)
        : new Size(factor, symbols, offset);
  }
}

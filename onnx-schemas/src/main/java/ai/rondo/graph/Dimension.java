package ai.rondo.graph;

/**
 * A declared dimension: a fixed size, a symbol such as {@code batch}, or unknown.
 *
 * @param size the fixed size, or -1
 * @param symbol the symbolic name, or {@code ""}
 */
public record Dimension(long size, String symbol) {
  /** Returns a fixed dimension. */
  public static Dimension of(long size) {
    return new Dimension(size, "");
  }

  /** Returns a symbolic dimension. */
  public static Dimension of(String symbol) {
    return new Dimension(-1, symbol);
  }

  /** Returns whether the size is fixed. */
  public boolean isFixed() {
    return size >= 0;
  }

  @Override
  public String toString() {
    if (isFixed()) {
      return Long.toString(size);
    }
    return symbol.isEmpty() ? "?" : symbol;
  }
}

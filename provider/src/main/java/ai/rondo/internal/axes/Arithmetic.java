package ai.rondo.internal.axes;

/**
 * Whole-number arithmetic on some representation of numbers, such as plain longs or the wires of a
 * graph. {@link Size#compute} works out a size with it.
 *
 * @param <N> the representation
 */
public interface Arithmetic<N> {
  /** The operations that sizes are made with. A quotient is rounded down. */
  enum Operation {
    SUM,
    PRODUCT,
    QUOTIENT,
    MIN,
    MAX;

    /** Applies the operation, and throws if the result overflows. */
    public long apply(long a, long b) {
      return switch (this) {
        case SUM -> Math.addExact(a, b);
        case PRODUCT -> Math.multiplyExact(a, b);
        case QUOTIENT -> Math.floorDiv(a, b);
        case MIN -> Math.min(a, b);
        case MAX -> Math.max(a, b);
      };
    }
  }

  /** Arithmetic on plain numbers. */
  Arithmetic<Long> LONGS =
      new Arithmetic<>() {
        @Override
        public Long constant(long value) {
          return value;
        }

        @Override
        public Long apply(Operation operation, Long a, Long b) {
          return operation.apply(a, b);
        }
      };

  N constant(long value);

  /** Applies an operation. The divisor of a quotient is always a positive constant. */
  N apply(Operation operation, N a, N b);
}

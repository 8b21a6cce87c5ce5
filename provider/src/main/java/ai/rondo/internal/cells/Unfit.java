package ai.rondo.internal.cells;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Thrown where some nodes turn out not to be what is looked for. They then stay as they are. */
final class Unfit extends RuntimeException {
  private static final long serialVersionUID = 1;

  Unfit() {
    super(null, null, false, false);
  }

  static void require(boolean condition) {
    if (!condition) {
      throw new Unfit();
    }
  }

  static <T> T known(@Nullable T value) {
    if (value == null) {
      throw new Unfit();
    }
    return value;
  }

  /**
   * Returns a result, or null if the nodes don't fit. Neither do nodes whose attributes contradict
   * their inputs, which a run will refuse.
   */
  static <T> @Nullable T attempt(Supplier<T> work) {
    try {
      return work.get();
    } catch (Unfit | IndexOutOfBoundsException | ArithmeticException e) {
      return null;
    }
  }
}

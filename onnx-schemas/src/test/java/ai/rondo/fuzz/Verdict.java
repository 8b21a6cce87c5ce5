package ai.rondo.fuzz;

import ai.rondo.error.RondoException;
import java.util.Optional;
import java.util.function.Supplier;

/** Tells a refusal, which bad input deserves, from a fault, which nothing does. */
final class Verdict {
  private Verdict() {}

  /**
   * Returns what an action gives, or nothing if it is refused.
   *
   * @throws AssertionError if it throws anything but one of Rondo's exceptions, or one that only
   *     wraps a programming error or a full heap
   */
  static <T> Optional<T> attempt(Supplier<T> action) {
    try {
      return Optional.of(action.get());
    } catch (RondoException refusal) {
      for (Throwable cause = refusal; cause != null; cause = cause.getCause()) {
        if (cause instanceof Error || wrapsAStrayException(cause)) {
          throw new AssertionError("a fault, wrapped as: " + refusal.getMessage(), refusal);
        }
      }
      return Optional.empty();
    } catch (RuntimeException | VirtualMachineError fault) {
      throw new AssertionError("a fault: " + fault, fault);
    }
  }

  /** The engine gives the base type to what it cannot classify. */
  private static boolean wrapsAStrayException(Throwable failure) {
    return failure.getClass() == RondoException.class
        && failure.getCause() != null
        && !(failure.getCause() instanceof RondoException);
  }
}

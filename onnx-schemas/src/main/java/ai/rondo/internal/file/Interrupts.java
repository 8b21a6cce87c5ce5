package ai.rondo.internal.file;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Sees work through on a thread that is interrupted, as one that is shutting down is. */
public final class Interrupts {
  /** Work that can be started over after it has failed. */
  public interface Repeatable<E extends Exception> {
    void run() throws E;
  }

  private Interrupts() {}

  /** Returns the result of work that is done as {@link #deferring} does it. */
  public static <T> T deferringGet(Supplier<T> work) {
    List<T> result = new ArrayList<>(1);
    deferring(() -> result.add(work.get()));
    return result.get(0);
  }

  /**
   * Does the work with the thread's interrupt flag cleared, and sets the flag again afterwards. If
   * an interrupt arrives meanwhile and the work fails, it starts over.
   */
  public static <E extends Exception> void deferring(Repeatable<E> work) throws E {
    boolean interrupted = false;
    try {
      while (true) {
        interrupted |= Thread.interrupted();
        try {
          work.run();
          return;
        } catch (Exception e) {
          if (!Thread.currentThread().isInterrupted()) {
            throw e;
          }
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}

package ai.rondo.error;

import org.jspecify.annotations.Nullable;

/** A run passed its deadline, or its thread was interrupted. */
public final class RunCancelledException extends RondoException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message names the cause. */
  public RunCancelledException(String message) {
    super(message);
  }

  /** Creates an exception that wraps a lower-level one. */
  public RunCancelledException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

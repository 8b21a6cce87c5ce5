package ai.rondo.error;

import org.jspecify.annotations.Nullable;

/** A model or a run needs more than a stated limit allows. */
public final class LimitExceededException extends RondoException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message names the cause. */
  public LimitExceededException(String message) {
    super(message);
  }

  /** Creates an exception that wraps a lower-level one. */
  public LimitExceededException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

package ai.rondo.error;

import org.jspecify.annotations.Nullable;

/** The base of every exception that Rondo throws for a bad model, bad data or a failed run. */
public class RondoException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message names the cause. */
  public RondoException(String message) {
    super(message);
  }

  /** Creates an exception that wraps a lower-level one. */
  public RondoException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

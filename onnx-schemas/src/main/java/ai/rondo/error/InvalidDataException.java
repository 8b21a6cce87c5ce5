package ai.rondo.error;

import org.jspecify.annotations.Nullable;

/** A tensor, argument or data file does not fit what it was given to. */
public final class InvalidDataException extends RondoException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message names the cause. */
  public InvalidDataException(String message) {
    super(message);
  }

  /** Creates an exception that wraps a lower-level one. */
  public InvalidDataException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

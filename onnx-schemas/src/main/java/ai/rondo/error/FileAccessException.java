package ai.rondo.error;

import org.jspecify.annotations.Nullable;

/** A file could not be read or written. */
public final class FileAccessException extends RondoException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message names the cause. */
  public FileAccessException(String message) {
    super(message);
  }

  /** Creates an exception that wraps a lower-level one. */
  public FileAccessException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

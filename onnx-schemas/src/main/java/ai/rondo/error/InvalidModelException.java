package ai.rondo.error;

import org.jspecify.annotations.Nullable;

/** A model is damaged or breaks the rules of ONNX. */
public final class InvalidModelException extends RondoException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message names the cause. */
  public InvalidModelException(String message) {
    super(message);
  }

  /** Creates an exception that wraps a lower-level one. */
  public InvalidModelException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

package ai.rondo.error;

/** A training step met infinity or NaN. The trainer still holds the last good weights. */
public final class NonFiniteLossException extends RondoException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message names the cause. */
  public NonFiniteLossException(String message) {
    super(message);
  }
}

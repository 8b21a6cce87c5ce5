package ai.rondo.error;

/** Training has diverged: a step met infinity or NaN, or a fit ended far above its first loss. */
public final class NonFiniteLossException extends RondoException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message names the cause. */
  public NonFiniteLossException(String message) {
    super(message);
  }
}

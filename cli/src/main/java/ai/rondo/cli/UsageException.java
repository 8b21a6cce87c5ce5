package ai.rondo.cli;

import ai.rondo.error.RondoException;

/** The command line is wrong. {@link Main} adds a pointer to the verb's help. */
final class UsageException extends RondoException {
  private static final long serialVersionUID = 1L;

  UsageException(String message) {
    super(message);
  }
}

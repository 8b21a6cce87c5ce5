package ai.rondo.internal.schema;

import java.util.Optional;

/** The table of schemas. */
public final class Schemas {
  /** The oldest standard opset that Rondo runs. */
  public static final int MIN_OPSET = 7;

  /** The newest standard opset that Rondo runs. */
  public static final int MAX_OPSET = 26;

  private Schemas() {}

  /** Returns the version of an operator that is in force at an opset of its domain. */
  public static Optional<Schema> find(String domain, String opType, int opset) {
    return Optional.empty();
  }
}

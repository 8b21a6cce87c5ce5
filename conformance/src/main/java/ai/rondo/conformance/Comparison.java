package ai.rondo.conformance;

import java.util.Optional;

/** How a value compares with the expected one. */
public final class Comparison {
  private final double largestError;
  private final Optional<String> mismatch;

  Comparison(double largestError, Optional<String> mismatch) {
    this.largestError = largestError;
    this.mismatch = mismatch;
  }

  /** Returns the largest absolute difference; infinite if types, shapes or NaNs differ. */
  public double largestError() {
    return largestError;
  }

  /** Returns what is outside the tolerance, if anything is. */
  public Optional<String> mismatch() {
    return mismatch;
  }

  /** Returns the mismatch, or {@code ok}. */
  @Override
  public String toString() {
    return mismatch.orElse("ok");
  }

  /** Returns whether the value is within the tolerance. */
  public boolean matches() {
    return mismatch.isEmpty();
  }
}

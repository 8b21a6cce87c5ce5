package ai.rondo.conformance;

import java.util.Optional;

/** How a value compares with the expected one. */
public final class Comparison {
  private final double largestError;
  private final double largestExpected;
  private final Optional<String> mismatch;

  Comparison(double largestError, double largestExpected, Optional<String> mismatch) {
    this.largestError = largestError;
    this.largestExpected = largestExpected;
    this.mismatch = mismatch;
  }

  /** Returns the largest absolute difference; infinite if types, shapes or NaNs differ. */
  public double largestError() {
    return largestError;
  }

  /**
   * Returns the largest difference as a share of the largest finite value that was expected.
   *
   * @since 0.3.0
   */
  public double relativeError() {
    return largestError == 0 ? 0 : largestError / largestExpected;
  }

  double largestExpected() {
    return largestExpected;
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

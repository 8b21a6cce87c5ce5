package ai.rondo.conformance;

import java.util.Optional;

/**
 * How a value compares with the expected one.
 *
 * @param largestError the largest absolute difference; infinite if types, shapes or NaNs differ
 * @param mismatch what is outside the tolerance, if anything is
 */
public record Comparison(double largestError, Optional<String> mismatch) {
  /** Returns whether the value is within the tolerance. */
  public boolean matches() {
    return mismatch.isEmpty();
  }
}

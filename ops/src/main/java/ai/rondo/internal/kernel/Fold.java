package ai.rondo.internal.kernel;

/** The ways in which kernels fold a run of elements into one. NaN propagates. */
public enum Fold {
  SUM,
  /** Σ a ⊙ b, the only one that reads a second run. */
  DOT,
  /** The largest element, or −∞ if there is none. */
  LARGEST,
  /** The smallest element, or ∞ if there is none. */
  SMALLEST
}

package ai.rondo.conformance;

import java.time.Duration;
import java.util.List;

/**
 * What became of one case.
 *
 * @param name the case's name
 * @param status the verdict
 * @param reason why it failed or was skipped; empty if it passed
 * @param time how long it took, loading included
 */
public record CaseResult(String name, Status status, String reason, Duration time) {
  /** A verdict. */
  public enum Status {
    /** Every output of every data set is within the tolerance. */
    PASSED,
    /** An output is wrong, or the case could not be read or run. */
    FAILED,
    /** The engine lacks an operator, type or mode, or the output is random. */
    SKIPPED
  }

  /** Returns how many results have a verdict. */
  public static long count(List<CaseResult> results, Status status) {
    return results.stream().filter(result -> result.status() == status).count();
  }
}

package ai.rondo.conformance;

import java.time.Duration;
import java.util.List;

/** What became of one case. */
public final class CaseResult {
  /** A verdict. */
  public enum Status {
    /** Every output of every data set is within the tolerance. */
    PASSED,
    /** An output is wrong, or the case could not be read or run. */
    FAILED,
    /** The engine lacks an operator, type or mode, or the output is random. */
    SKIPPED
  }

  private final String name;
  private final Status status;
  private final String reason;
  private final Duration time;

  CaseResult(String name, Status status, String reason, Duration time) {
    this.name = name;
    this.status = status;
    this.reason = reason;
    this.time = time;
  }

  /** Returns the case's name. */
  public String name() {
    return name;
  }

  /** Returns the verdict. */
  public Status status() {
    return status;
  }

  /** Returns why it failed or was skipped; empty if it passed. */
  public String reason() {
    return reason;
  }

  /** Returns how long it took, loading included. */
  public Duration time() {
    return time;
  }

  /** Returns one line, such as {@code SKIP test_det: why}. */
  @Override
  public String toString() {
    return status.name().substring(0, "PASS".length())
        + " "
        + name
        + (reason.isEmpty() ? "" : ": " + reason.replaceAll("\\s+", " "));
  }

  /** Returns how many results have a verdict. */
  public static long count(List<CaseResult> results, Status status) {
    return results.stream().filter(result -> result.status() == status).count();
  }
}

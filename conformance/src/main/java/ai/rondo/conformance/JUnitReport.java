package ai.rondo.conformance;

import ai.rondo.conformance.CaseResult.Status;
import ai.rondo.internal.cases.Printable;
import ai.rondo.internal.file.AtomicFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Writes results as the JUnit XML that build servers read. */
public final class JUnitReport {
  private JUnitReport() {}

  /** Writes one test suite, replacing the file atomically. */
  public static void write(String suite, List<CaseResult> results, Path file) {
    StringBuilder xml = new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml.append(
        String.format(
            Locale.ROOT,
            "<testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\""
                + " time=\"%s\">\n",
            Printable.xml(suite),
            results.size(),
            CaseResult.count(results, Status.FAILED),
            CaseResult.count(results, Status.SKIPPED),
            seconds(results.stream().map(CaseResult::time).reduce(Duration.ZERO, Duration::plus))));
    for (CaseResult result : results) {
      xml.append(
          String.format(
              Locale.ROOT,
              "  <testcase classname=\"%s\" name=\"%s\" time=\"%s\"",
              Printable.xml(suite),
              Printable.xml(result.name()),
              seconds(result.time())));
      if (result.status() == Status.PASSED) {
        xml.append("/>\n");
      } else {
        xml.append(
            String.format(
                "><%s message=\"%s\"/></testcase>\n",
                result.status() == Status.FAILED ? "failure" : "skipped",
                Printable.xml(result.reason())));
      }
    }
    AtomicFile.write(
        file, xml.append("</testsuite>\n").toString().getBytes(StandardCharsets.UTF_8));
  }

  private static String seconds(Duration time) {
    return String.format(Locale.ROOT, "%.3f", time.toNanos() / 1e9);
  }
}

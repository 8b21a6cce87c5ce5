package ai.rondo.benchmark;

import ai.rondo.internal.cases.Printable;
import ai.rondo.internal.timing.Latency;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Writes lines as Markdown. A speed-up over pinned onnxruntime follows the main one in brackets.
 *
 * @param columns the columns, of which the first gives a line its time
 */
record Table(List<Column> columns) {
  String head(List<String> titles) {
    return "| work | time | against | "
        + String.join(" | ", titles)
        + " |\n|---|--:|---|"
        + "--:|".repeat(titles.size());
  }

  String line(Line line) {
    Outcome first = line.outcomes().get(columns.get(0));
    List<String> cells = new ArrayList<>();
    cells.add(Printable.of(line.work()).replace("|", "\\|"));
    cells.add(first == null || Double.isNaN(first.nanos()) ? "" : Latency.format(first.nanos()));
    cells.add(line.against());
    for (Column column : columns) {
      Outcome outcome = line.outcomes().get(column);
      cells.add(outcome == null ? "" : cell(outcome));
    }
    return "| " + String.join(" | ", cells) + " |";
  }

  private static String cell(Outcome outcome) {
    String speedUp = String.format(Locale.ROOT, "%.2f", outcome.speedUp());
    return outcome.speedUps().size() == 1
        ? speedUp
        : String.format(Locale.ROOT, "%s (%.2f)", speedUp, outcome.speedUps().get(1));
  }
}

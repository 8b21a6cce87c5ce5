package ai.rondo.benchmark;

import ai.rondo.internal.cases.Printable;
import ai.rondo.internal.timing.Latency;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Writes lines as Markdown. A speed-up that misses its target is bold, and the one over pinned
 * onnxruntime follows in brackets.
 *
 * @param columns the columns, of which the first gives a line its time
 */
record Table(List<Column> columns) {
  String head(List<String> titles) {
    return "| work | time | against | targets | "
        + String.join(" | ", titles)
        + " |\n|---|--:|---|--:|"
        + "--:|".repeat(titles.size());
  }

  String line(Line line) {
    Outcome first = line.outcomes().get(columns.get(0));
    List<String> cells = new ArrayList<>();
    cells.add(Printable.of(line.work()).replace("|", "\\|"));
    cells.add(first == null || Double.isNaN(first.nanos()) ? "" : Latency.format(first.nanos()));
    cells.add(line.against());
    Row.Targets targets = line.targets();
    cells.add(
        targets.equals(Row.Targets.NONE)
            ? ""
            : target(targets.withNative()) + " / " + target(targets.inJava()));
    for (Column column : columns) {
      Outcome outcome = line.outcomes().get(column);
      cells.add(outcome == null ? "" : cell(outcome, targets.of(column)));
    }
    return "| " + String.join(" | ", cells) + " |";
  }

  private static String target(double target) {
    return target == 0 ? "–" : Double.toString(target).replaceFirst("\\.0$", "");
  }

  private static String cell(Outcome outcome, double target) {
    String speedUp =
        String.format(
            Locale.ROOT, outcome.speedUp() < target ? "**%.2f**" : "%.2f", outcome.speedUp());
    return outcome.speedUps().size() == 1
        ? speedUp
        : String.format(Locale.ROOT, "%s (%.2f)", speedUp, outcome.speedUps().get(1));
  }
}

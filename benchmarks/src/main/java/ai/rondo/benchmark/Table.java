package ai.rondo.benchmark;

import ai.rondo.internal.cases.Printable;
import ai.rondo.internal.timing.Latency;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * Writes lines as Markdown, with each column's speed-up over the fastest rival.
 *
 * @param columns the columns, of which the first gives a line its time and names that rival
 * @param peers the rivals that get a further column, with the first column's speed-up over them
 */
record Table(List<Column> columns, List<String> peers) {
  String head(List<String> titles) {
    List<String> cells = new ArrayList<>(List.of("work", "time", "against"));
    cells.addAll(titles);
    cells.addAll(peers);
    return row(cells) + "\n|---|--:|---|" + "--:|".repeat(titles.size() + peers.size());
  }

  String line(Line line) {
    Outcome first = line.in(columns.get(0));
    String time = Double.isNaN(first.nanos()) ? "" : Latency.format(first.nanos());
    List<String> cells = new ArrayList<>(List.of(line.work(), time, first.against()));
    columns.forEach(column -> cells.add(ratio(line.in(column).speedUp())));
    peers.forEach(peer -> cells.add(ratio(first.over(peer))));
    return row(cells);
  }

  static String row(List<String> cells) {
    return cells.stream()
        .map(cell -> Printable.of(cell).replace("|", "\\|"))
        .collect(Collectors.joining(" | ", "| ", " |"));
  }

  static String ratio(double speedUp) {
    String format = speedUp < 0.1 ? "%.3f" : "%.2f";
    return Double.isNaN(speedUp) ? "" : String.format(Locale.ROOT, format, speedUp);
  }
}

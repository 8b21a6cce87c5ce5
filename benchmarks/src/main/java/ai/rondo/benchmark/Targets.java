package ai.rondo.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/** Writes the short table of the figures by which Rondo's speed is judged. */
final class Targets {
  /** The rows that it shows one by one. */
  private static final String SHOWN =
      "model/(silero_vad_v6|gtcrn_stream)|layer/lstm-t1-n1-h(32|128)|silero/together"
          + "|together/(dtln_stage1|plc_nsnet2|b2w_locomotion_lstm)|int8/together-.*|cold/silero";

  /** The ids of the rows that it needs. */
  static final Pattern ROWS = Pattern.compile("(plugin/)?" + ModelRows.GROUP + ".*|" + SHOWN);

  private final List<String> rows = new ArrayList<>();
  private final List<Column> columns;

  private Targets(List<Column> columns) {
    this.columns = columns;
  }

  /**
   * Returns the table's rows, without a head.
   *
   * @param folders the ids of the models in each folder; a mean is taken at the end of each
   */
  static List<String> of(List<Line> lines, List<Column> columns, List<List<String>> folders) {
    Targets table = new Targets(columns);
    List<Line> models = new ArrayList<>();
    for (List<String> ids : folders) {
      if (models.addAll(lines.stream().filter(line -> ids.contains(line.id())).toList())) {
        table.addMean("the first ", models, Rows.PINNED, outcome -> outcome.over(Rows.PINNED));
      }
    }
    if (!models.isEmpty()) {
      table.addMean("all ", models, "the faster peer", Outcome::speedUp);
    }
    table.lowest(models, Rows.PINNED);
    table.lowest(models, Rows.OPENVINO);
    for (Line line : lines) {
      if (line.id().matches(SHOWN)) {
        Outcome first = line.in(columns.get(0));
        String rival = Double.isNaN(first.over(Rows.PINNED)) ? first.against() : Rows.PINNED;
        table.add(line.work(), rival, column -> Table.ratio(line.in(column).over(rival)));
      }
    }
    return table.rows;
  }

  /** A column in which one of the models failed gets a blank. */
  private void addMean(
      String which, List<Line> models, String against, ToDoubleFunction<Outcome> speedUp) {
    add(
        "Geometric mean of " + which + models.size() + " models",
        against,
        column -> Table.ratio(mean(models, column, speedUp)));
  }

  /** Returns the geometric mean of a speed-up. */
  static double mean(List<Line> lines, Column column, ToDoubleFunction<Outcome> speedUp) {
    double logs =
        lines.stream().map(line -> line.in(column)).mapToDouble(speedUp).map(Math::log).sum();
    return Math.exp(logs / lines.size());
  }

  private void lowest(List<Line> models, String rival) {
    List<Line> timed =
        models.stream()
            .filter(line -> line.outcomes().values().stream().anyMatch(one -> one.over(rival) > 0))
            .toList();
    if (!timed.isEmpty()) {
      add(
          "Lowest of " + timed.size() + " models",
          rival,
          column -> {
            Line line =
                Collections.min(
                    timed, Comparator.comparingDouble(one -> one.in(column).over(rival)));
            return Table.ratio(line.in(column).over(rival)) + " (" + line.work() + ")";
          });
    }
  }

  private void add(String work, String against, Function<Column, String> cell) {
    List<String> cells = new ArrayList<>(List.of(work, against));
    columns.forEach(column -> cells.add(cell.apply(column)));
    rows.add(Table.row(cells));
  }
}

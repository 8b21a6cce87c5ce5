package ai.rondo.benchmark;

import ai.rondo.conformance.ConformanceCase;
import ai.rondo.internal.reference.OrtModel;
import ai.rondo.internal.timing.Latency;
import ai.rondo.onnxruntime.RondoProvider;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The rows that time onnxruntime with Rondo as its provider against stock onnxruntime. */
final class ProviderRows implements SideTable {
  private static final String GROUP = "plugin/";
  private static final String UNPINNED = "the provider, not pinned";
  private static final String ALONE = "Rondo alone";
  private static final List<String> RIVALS =
      List.of(Rows.PINNED, Rows.ONNXRUNTIME, UNPINNED, ALONE);

  /** The speed-ups: pinned on both sides, pinned on neither, and Rondo's with no onnxruntime. */
  private static final List<ToDoubleFunction<Outcome>> FIGURES =
      List.of(
          outcome -> outcome.over(Rows.PINNED),
          outcome -> outcome.over(Rows.ONNXRUNTIME) / outcome.over(UNPINNED),
          outcome -> outcome.over(Rows.PINNED) / outcome.over(ALONE));

  /** Returns the rows of a few layers, and of the cases in some folders. */
  static List<Row> rows(String models) {
    List<Row> rows = new ArrayList<>();
    for (Layer layer : List.of(new Layer("LSTM", 1, 1, 32), new Layer("GRU", 100, 17, 131))) {
      rows.add(row(layer.id(), layer.title(), () -> new Work(layer)));
    }
    for (ConformanceCase found : ModelRows.cases(models)) {
      rows.add(
          row(ModelRows.GROUP + found.name(), found.name(), () -> ModelRows.work(found.folder())));
    }
    return rows;
  }

  private static Row row(String name, String title, Supplier<Work> work) {
    return Row.of(GROUP + name, title, RIVALS, rivals -> duel(work.get()), Row.Trait.NATIVE_ONLY);
  }

  static Duel duel(Work work) {
    List<RondoProvider> added = new ArrayList<>();
    OrtModel.Setup withRondo =
        options -> {
          work.setThreads(options);
          added.add(RondoProvider.addTo(options));
        };
    Duel duel =
        new Duel(
            work.pinned(withRondo),
            work.pinned(),
            work.onnxruntime(),
            work.onnxruntime(withRondo),
            work.rondo());
    if (added.get(0).partitions().isEmpty()) {
      throw new IllegalStateException("Rondo claimed nothing");
    }
    return duel;
  }

  @Override
  public String group() {
    return GROUP;
  }

  @Override
  public String head() {
    return Table.row(List.of("work", "time", "as a provider, pinned", "not pinned", ALONE))
        + "\n|---|--:|--:|--:|--:|";
  }

  @Override
  public String line(Line line, Column column) {
    Outcome outcome = line.in(column);
    String time = Double.isNaN(outcome.nanos()) ? "" : Latency.format(outcome.nanos());
    return row(line.work(), time, figure -> figure.applyAsDouble(outcome));
  }

  @Override
  public List<String> summary(List<Line> lines, Column column) {
    List<Line> models =
        lines.stream().filter(line -> line.id().startsWith(GROUP + ModelRows.GROUP)).toList();
    if (models.isEmpty()) {
      return List.of();
    }
    Line lowest =
        Collections.min(
            models, Comparator.comparingDouble(line -> line.in(column).over(Rows.PINNED)));
    String which = " of the " + models.size() + " models";
    return List.of(
        row("Geometric mean" + which, "", figure -> Targets.mean(models, column, figure)),
        row(
            "Lowest" + which + " (" + lowest.work() + ")",
            "",
            figure -> figure.applyAsDouble(lowest.in(column))));
  }

  private static String row(
      String work, String time, ToDoubleFunction<ToDoubleFunction<Outcome>> value) {
    List<String> cells = new ArrayList<>(List.of(work, time));
    FIGURES.forEach(figure -> cells.add(Table.ratio(value.applyAsDouble(figure))));
    return Table.row(cells);
  }
}

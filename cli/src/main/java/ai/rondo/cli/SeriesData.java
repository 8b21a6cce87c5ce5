package ai.rondo.cli;

import ai.rondo.data.CsvOptions;
import ai.rondo.data.Missing;
import ai.rondo.data.Series;
import ai.rondo.data.Table;
import ai.rondo.data.Windowing;
import ai.rondo.graph.Model;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;

/**
 * The time series that {@code rondo train} or {@code rondo forecast} is given.
 *
 * @param series the series in the file
 * @param windowing what the model sees of them, and what it predicts
 */
record SeriesData(List<Series> series, Windowing windowing) {
  private static final int USUAL_WINDOW = 32;

  /** A new model's window leaves it at least this many windows' worth of rows. */
  private static final int LEAST_WINDOWS = 4;

  static final List<Option> OPTIONS =
      List.of(
          Verb.reads("csv", "FILE", "series: a time series, one row a step, to forecast"),
          Verb.option("series", "COLUMN", "series: the column that tells several series apart"),
          Verb.option(
              "window", "N", "series: the rows that the model sees (default: its own, or 32)"),
          Verb.option(
              "horizon", "N", "series: the rows ahead that it predicts (default: its own, or 1)"),
          Verb.option(
              "target-columns",
              "A,B",
              "series: the columns that it predicts (default: those that it sees)"),
          Verb.option(
              "season",
              "N",
              "series: the rows in the seasonal baseline's season (default: detected)"));

  /** Reads the series for a model that is yet to be made. */
  static SeriesData forNewModel(Arguments arguments, Terminal terminal) {
    Table table = table(Missing.FILL, arguments, terminal).measurements();
    List<String> targets = targets(table, arguments);
    List<String> columns =
        Stream.concat(table.columns().stream(), targets.stream()).distinct().toList();
    List<Series> series = select(table, columns).series();
    int horizon = arguments.integer("horizon", 1, 1);
    int rows = series.stream().mapToInt(Series::rows).max().orElseThrow();
    int usual = (int) Math.min(Math.max(USUAL_WINDOW, 2L * horizon), rows / LEAST_WINDOWS);
    int window = arguments.integer("window", Math.max(usual, 2), 2);
    return new SeriesData(
        series, new Windowing(columns, targets, window, horizon, table.seriesColumn().orElse("")));
  }

  /** Reads the series as a model's metadata says or, if it says nothing, as the options do. */
  static SeriesData forModel(Model model, Arguments arguments, Terminal terminal) {
    Optional<Windowing> own = Windowing.of(model);
    Table table = table(own.isPresent() ? Missing.FILL : Missing.REFUSE, arguments, terminal);
    Windowing asked =
        new Windowing(
            table.columns(),
            targets(table, arguments),
            arguments.integer("window", own.map(Windowing::window).orElse(USUAL_WINDOW), 1),
            arguments.integer("horizon", own.map(Windowing::horizon).orElse(1), 1),
            table.seriesColumn().orElse(""));
    if (own.isEmpty()) {
      List<String> all =
          Stream.concat(asked.columns().stream(), asked.targets().stream()).distinct().toList();
      return new SeriesData(select(table, all).series(), asked);
    }
    Windowing windowing = reconcile(own.get(), asked, arguments);
    return new SeriesData(table.select(windowing).series(), windowing);
  }

  /** Only {@code --columns} and {@code --series} may differ from a model's own, as other names. */
  private static Windowing reconcile(Windowing own, Windowing asked, Arguments arguments) {
    List<String> columns = arguments.has("columns") ? asked.columns() : own.columns();
    agree("window", asked.window(), own.window());
    agree("horizon", asked.horizon(), own.horizon());
    if (columns.size() != own.columns().size()) {
      throw new UsageException(
          "--columns is " + columns + ", expected one for each of the model's " + own.columns());
    }
    List<String> targets =
        own.targets().stream().map(name -> columns.get(own.columns().indexOf(name))).toList();
    if (arguments.has("target-columns")) {
      agree("target-columns", asked.targets(), targets);
    }
    String key = arguments.has("series") ? asked.seriesColumn() : own.seriesColumn();
    return new Windowing(columns, targets, own.window(), own.horizon(), key);
  }

  private static void agree(String option, Object given, Object own) {
    if (!given.equals(own)) {
      throw new UsageException(
          "--" + option + " is " + given + ", but the model was made for " + own);
    }
  }

  private static Table table(Missing usual, Arguments arguments, Terminal terminal) {
    Path file = arguments.path("csv").orElseThrow(() -> new UsageException("--csv is missing"));
    CsvOptions options = CsvArguments.parse(arguments, terminal);
    options = arguments.has("missing") ? options : options.withMissing(usual);
    return Table.read(
        file, arguments.text("series").map(options::withSeriesColumn).orElse(options));
  }

  private static List<String> targets(Table table, Arguments arguments) {
    return (arguments.has("target-columns")
            ? table.select(arguments.list("target-columns"))
            : table)
        .columns();
  }

  /** Keeps the table as it is where it can, so that it still tells of the columns left out. */
  private static Table select(Table table, List<String> columns) {
    return table.columns().containsAll(columns) ? table : table.select(columns);
  }
}

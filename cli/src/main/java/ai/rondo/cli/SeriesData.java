package ai.rondo.cli;

import ai.rondo.data.CsvOptions;
import ai.rondo.data.Missing;
import ai.rondo.data.Series;
import ai.rondo.data.Table;
import ai.rondo.data.Windowing;
import ai.rondo.graph.Model;
import ai.rondo.internal.graph.Inputs;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.cli.Option;

/**
 * The time series that {@code rondo train} or {@code rondo forecast} is given.
 *
 * @param series the series in the file
 * @param windowing what the model sees of them, and what it predicts
 */
record SeriesData(List<Series> series, Windowing windowing) {
  private static final int USUAL_WINDOW = 32;

  static final List<Option> OPTIONS =
      List.of(
          Verb.reads("csv", "FILE", "series: a time series, one row a step, to forecast"),
          Verb.option(
              "window",
              "N",
              "series: the rows that the model sees (default: its own, or 32; with --new 6"
                  + " seasons)"),
          Verb.option(
              "horizon", "N", "series: the rows ahead that it predicts (default: its own, or 1)"),
          Verb.option(
              "target-columns",
              "A,B",
              "series: the columns that it predicts (default: those that it sees, but no flags)"),
          Verb.option(
              "season",
              "N",
              "series: the rows in a season, for --new and the baseline (default: detected)"));

  /** Reads the series for a model that is yet to be made. */
  static SeriesData forNewModel(Arguments arguments, Terminal terminal) {
    List<Series> series = Series.read(file(arguments), options(arguments, terminal));
    int horizon = arguments.integer("horizon", 1, 1);
    Windowing usual =
        arguments.has("season")
            ? Windowing.of(series, horizon, arguments.integer("season", 1, 1))
            : Windowing.of(series, horizon);
    return new SeriesData(series, usual.withWindow(arguments.integer("window", usual.window(), 2)));
  }

  /** Reads the series as a model's metadata says or, if it says nothing, as the options do. */
  static SeriesData forModel(Model model, Arguments arguments, Terminal terminal) {
    Table table = Table.read(file(arguments), options(arguments, terminal));
    List<String> targets = table.select(arguments.list("target-columns")).columns();
    Optional<Windowing> own = Windowing.of(model).map(table::renamed);
    int window = arguments.integer("window", own.map(Windowing::window).orElse(USUAL_WINDOW), 1);
    int horizon = arguments.integer("horizon", own.map(Windowing::horizon).orElse(1), 1);
    if (own.isEmpty()) {
      List<Series> series = table.measurements().series();
      Series first = series.get(0);
      return new SeriesData(
          series, new Windowing(first.columns(), first.targets(), window, horizon, ""));
    }
    agree("window", window, own.get().window());
    agree("horizon", horizon, own.get().horizon());
    if (!targets.isEmpty()) {
      agree("target-columns", targets, own.get().targets());
    }
    return new SeriesData(table.select(own.get()).series(), own.get());
  }

  /** Says what a model is about to be trained for. */
  static void describe(Windowing windowing, Model model, Terminal terminal) {
    terminal.note(
        "predicting %s from %s, as input %s%s"
            .formatted(
                windowing.targets(),
                windowing.columns(),
                Inputs.required(model.graph()).get(0),
                windowing.season() > 1
                    ? ", with a season of " + windowing.season() + " rows"
                    : ""));
  }

  private static void agree(String option, Object given, Object own) {
    if (!given.equals(own)) {
      throw new UsageException(
          "--" + option + " is " + given + ", but the model was made for " + own);
    }
  }

  private static Path file(Arguments arguments) {
    return arguments.path("csv").orElseThrow(() -> new UsageException("--csv is missing"));
  }

  private static CsvOptions options(Arguments arguments, Terminal terminal) {
    CsvOptions options =
        CsvArguments.parse(arguments, terminal).withTargets(arguments.list("target-columns"));
    return arguments.has("missing") ? options : options.withMissing(Missing.FILL);
  }
}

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

  /**
   * Reads the series to train a model on. Only one from {@code --new} is bound to its windowing.
   */
  static SeriesData forTraining(Model model, Arguments arguments, Terminal terminal) {
    return read(model, Windowing.of(model), arguments, terminal);
  }

  /** Reads the series as a model's metadata says or, if it says nothing, as the options do. */
  static SeriesData forForecast(Model model, Arguments arguments, Terminal terminal) {
    return read(model, Windowing.recordedIn(model), arguments, terminal);
  }

  /** Takes the windowing that the file and the options must agree with, if there is one. */
  private static SeriesData read(
      Model model, Optional<Windowing> binding, Arguments arguments, Terminal terminal) {
    Table table = Table.read(file(arguments), options(arguments, terminal));
    List<String> targets = table.select(arguments.list("target-columns")).columns();
    Optional<Windowing> last = Windowing.recordedIn(model);
    int window = arguments.integer("window", last.map(Windowing::window).orElse(USUAL_WINDOW), 1);
    int horizon = arguments.integer("horizon", last.map(Windowing::horizon).orElse(1), 1);
    if (binding.isEmpty()) {
      // A model that is trained again sees its columns in the same order, if the file has them.
      List<Series> series =
          last.filter(own -> !arguments.has("columns") && targets.isEmpty())
              .filter(own -> table.columns().containsAll(own.columns()))
              .map(table::select)
              .orElseGet(table::measurements)
              .series();
      Series first = series.get(0);
      return new SeriesData(
          series,
          new Windowing(first.columns(), first.targets(), window, horizon, first.seriesColumn()));
    }
    Windowing own = table.renamed(binding.get());
    if (Windowing.of(model).isPresent()) {
      agree("window", window, own.window());
    }
    agree("horizon", horizon, own.horizon());
    if (!targets.isEmpty()) {
      agree("target-columns", targets, own.targets());
    }
    return new SeriesData(table.select(own).series(), own.withWindow(window));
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

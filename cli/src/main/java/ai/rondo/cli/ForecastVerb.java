package ai.rondo.cli;

import ai.rondo.data.Backtest;
import ai.rondo.data.Backtest.Prediction;
import ai.rondo.data.Forecaster;
import ai.rondo.data.Series;
import ai.rondo.data.Windowing;
import ai.rondo.graph.Model;
import ai.rondo.internal.chart.ForecastChart;
import ai.rondo.internal.csv.CsvLine;
import ai.rondo.internal.inspect.Scale;
import ai.rondo.io.ModelFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.cli.Option;

/** {@code rondo forecast}. */
final class ForecastVerb {
  private static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.writes("plot", "draw the history and the forecast as SVG"),
              Verb.flag("backtest", "predict from every window, beside what really followed"),
              Verb.flag("any-scale", "forecast even from data far beyond the model's scale")),
          SeriesData.OPTIONS,
          CsvArguments.OPTIONS,
          SessionArguments.OPTIONS);

  static final Verb VERB =
      new Verb(
          "forecast",
          "MODEL --csv FILE [--plot FILE] [--backtest] [options]",
          "Predicts the rows that follow a time series, and prints them as CSV.",
          OPTIONS,
          ForecastVerb::run);

  private ForecastVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    Path source = arguments.paths("MODEL").get(0);
    boolean backtest = arguments.has("backtest");
    if (arguments.has("season") && !backtest) {
      throw new UsageException("--season needs --backtest");
    }
    Model model = ModelFiles.read(source);
    SeriesData data = SeriesData.forForecast(model, arguments, terminal);
    Windowing windowing = data.windowing();
    Forecaster forecaster = Forecaster.of(model, windowing, SessionArguments.parse(arguments));
    if (Windowing.of(model).isEmpty() && !arguments.has("any-scale")) {
      Scale.checkForecasts(
          model,
          forecaster,
          data.series(),
          problem -> {
            throw new UsageException(problem + "; --any-scale forecasts from it as it is");
          });
    }
    List<Prediction> predictions = new ArrayList<>();
    if (backtest) {
      Backtest result = forecaster.backtest(data.series());
      predictions.addAll(result.predictions());
      ErrorReport.ofForecasts(result, "windows, trained on or not", arguments, terminal::note);
    } else {
      List<Series> fitting = data.series().stream().filter(forecaster::canForecast).toList();
      // If no series fits, the first one's error says what would.
      for (Series one : fitting.isEmpty() ? data.series() : fitting) {
        predictions.add(new Prediction(one, one.rows(), forecaster.forecast(one)));
      }
      noteShort(data.series(), forecaster, terminal);
    }
    if (Windowing.recordedIn(model).isEmpty()) {
      terminal.note(
          "the model doesn't say what it was trained for, so it gets "
              + windowing.window()
              + " rows of "
              + windowing.columns()
              + " to predict "
              + windowing.horizon()
              + " of "
              + windowing.targets());
    }
    Optional<Path> plot = arguments.path("plot");
    if (plot.isPresent()) {
      ForecastChart.of(windowing, predictions, terminal::note).write(plot.get());
      terminal.note("wrote " + plot.get());
    }
    print(predictions, windowing, backtest, terminal);
    return Verb.SUCCESS;
  }

  private static void noteShort(List<Series> series, Forecaster forecaster, Terminal terminal) {
    int window = forecaster.windowing().window();
    List<Series> brief = series.stream().filter(one -> one.rows() < window).toList();
    if (!brief.isEmpty()) {
      terminal.note(
          "%d of %d series are shorter than the window of %d rows, and are %s: %s"
              .formatted(
                  brief.size(),
                  series.size(),
                  window,
                  forecaster.canForecast(brief.get(0)) ? "padded" : "left out",
                  String.join(", ", brief.stream().limit(5).map(Series::name).toList())
                      + (brief.size() > 5 ? ", ..." : "")));
    }
  }

  /** Prints each row's date, its series, what a backtest knows of it, and last the forecast. */
  private static void print(
      List<Prediction> predictions, Windowing windowing, boolean backtest, Terminal terminal) {
    boolean named = !predictions.get(0).series().name().isEmpty();
    List<String> header = new ArrayList<>();
    header.add(
        predictions.stream()
            .flatMap(one -> one.series().dateColumn().stream())
            .findFirst()
            .orElse("step"));
    if (named) {
      header.add(predictions.get(0).series().seriesColumn());
    }
    if (backtest) {
      header.add("ahead");
      windowing.targets().forEach(name -> header.add("actual " + name));
    }
    header.addAll(windowing.targets());
    terminal.csv(CsvLine.header(header));
    int width = windowing.targets().size();
    Series current = null;
    double[] actual = {};
    for (Prediction prediction : predictions) {
      Series series = prediction.series();
      if (!series.equals(current)) {
        current = series;
        actual = series.known(windowing.targets()).toDoubleArray();
      }
      List<String> values = CsvLine.cells(prediction.values());
      for (int step = 0; step < windowing.horizon(); step++) {
        int row = prediction.row() + step;
        List<String> cells = new ArrayList<>(List.of(series.label(row)));
        if (named) {
          cells.add(CsvLine.text(series.name()));
        }
        if (backtest) {
          cells.add(Integer.toString(step + 1));
          for (int column = 0; column < width; column++) {
            double value = actual[row * width + column];
            cells.add(Double.isNaN(value) ? "" : CsvLine.number(value));
          }
        }
        cells.addAll(values.subList(step * width, (step + 1) * width));
        terminal.csv(CsvLine.of(cells));
      }
    }
  }
}

package ai.rondo.cli;

import ai.rondo.data.Backtest;
import ai.rondo.data.Report;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Words how good a model is, in the data's own units. */
final class ErrorReport {
  private static final MathContext DIGITS = new MathContext(4);

  private ErrorReport() {}

  /**
   * Gives a line for each column's errors beside the baselines', and says where a baseline wins.
   *
   * @param windows what the windows are called, such as "held-out windows"
   */
  static void ofForecasts(
      Backtest backtest, String windows, Arguments arguments, Consumer<String> lines) {
    int season = arguments.has("season") ? arguments.integer("season", 1, 1) : backtest.season();
    List<Backtest.Score> scores = backtest.scores(season);
    lines.accept(
        String.format(
            Locale.ROOT,
            "mean absolute error over %,d %s",
            backtest.predictions().size(),
            windows));
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("column", "model", "last value", "seasonal (" + season + " rows)"));
    for (Backtest.Score score : scores) {
      rows.add(
          List.of(
              score.column(),
              rounded(score.model()),
              rounded(score.lastValue()),
              rounded(score.seasonal())));
    }
    Terminal.aligned(rows).forEach(lines);
    for (Backtest.Score score : scores) {
      if (Math.min(score.lastValue(), score.seasonal()) < score.model()) {
        lines.accept(
            "the "
                + (score.lastValue() <= score.seasonal() ? "last-value" : "seasonal")
                + " baseline beats the model on \""
                + score.column()
                + "\"");
      } else if (!backtest.leadsClearly(score.column(), season)) {
        lines.accept(
            "the model is not clearly better than the baselines on \""
                + score.column()
                + "\": its lead may be chance");
      }
    }
  }

  /**
   * Gives a classifier's accuracy and a line for each class that occurs, or else the errors of
   * values.
   */
  static void of(Report report, Consumer<String> lines) {
    if (report.classes() == 0) {
      lines.accept(
          "held-out mean absolute error "
              + rounded(report.meanAbsoluteError())
              + ", root mean squared error "
              + rounded(report.rootMeanSquaredError()));
      return;
    }
    lines.accept("held-out accuracy " + rounded(report.accuracy()));
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("class", "precision", "recall", "labels"));
    for (int label = 0; label < report.classes(); label++) {
      double count = report.count(label);
      if (count > 0 || !Double.isNaN(report.precision(label))) {
        rows.add(
            List.of(
                Integer.toString(label),
                share(report.precision(label)),
                share(report.recall(label)),
                count == Math.rint(count) ? Long.toString((long) count) : rounded(count)));
      }
    }
    Terminal.aligned(rows).forEach(lines);
  }

  private static String share(double value) {
    return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, "%.3f", value);
  }

  private static String rounded(double value) {
    if (!Double.isFinite(value)) {
      return Double.toString(value);
    }
    BigDecimal digits = BigDecimal.valueOf(value).round(DIGITS);
    return digits.scale() < 0 ? digits.toPlainString() : digits.toString();
  }
}

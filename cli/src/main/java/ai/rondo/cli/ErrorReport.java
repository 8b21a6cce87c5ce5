package ai.rondo.cli;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.data.Backtest;
import ai.rondo.data.Batch;
import ai.rondo.data.Metric;
import ai.rondo.tensor.Tensor;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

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

  /** Gives a line with the accuracy of scores against labels, or else the errors of values. */
  static String ofBatches(List<Batch> heldOut, Session session, String output) {
    // Of several trained values, the report is on the first.
    List<Batch> batches =
        heldOut.stream().map(batch -> new Batch(batch.inputs(), batch.target())).toList();
    RunOptions options = RunOptions.defaults().withOutputs(List.of(output));
    Function<Map<String, Tensor>, Tensor> model =
        inputs -> session.run(inputs, options).values().iterator().next();
    Batch first = batches.get(0);
    if (model.apply(first.inputs()).size() != first.target().size()) {
      return "held-out accuracy " + rounded(Metric.ACCURACY.over(batches, model));
    }
    return "held-out mean absolute error "
        + rounded(Metric.MEAN_ABSOLUTE_ERROR.over(batches, model))
        + ", root mean squared error "
        + rounded(Metric.ROOT_MEAN_SQUARED_ERROR.over(batches, model));
  }

  private static String rounded(double value) {
    if (!Double.isFinite(value)) {
      return Double.toString(value);
    }
    BigDecimal digits = BigDecimal.valueOf(value).round(DIGITS);
    return digits.scale() < 0 ? digits.toPlainString() : digits.toString();
  }
}

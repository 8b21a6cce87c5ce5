package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.forecast.Baselines;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Forecasts of rows that are known, and how they compare with those of two simple rules.
 *
 * @since 0.2.0
 */
public final class Backtest {
  /**
   * One forecast.
   *
   * @param series the series that it was made from
   * @param row the first row that it predicts, from 0
   * @param values [horizon, targets]
   */
  public record Prediction(Series series, int row, Tensor values) {}

  /**
   * The mean absolute errors for one column, in its own units.
   *
   * @param column the column's name
   * @param model of the forecasts
   * @param lastValue of repeating the last known value
   * @param seasonal of repeating the last known season; the last value stands in until a series has
   *     had a whole one
   */
  public record Score(String column, double model, double lastValue, double seasonal) {}

  private final Windowing windowing;
  private final List<Prediction> predictions;

  Backtest(Windowing windowing, List<Prediction> predictions) {
    this.windowing = windowing;
    this.predictions = List.copyOf(predictions);
  }

  /** Returns the forecasts, by series and then in the order of time. */
  public List<Prediction> predictions() {
    return predictions;
  }

  /**
   * Returns the rows in a season. Dates give it: 12 for months, 7 for days, 24 for hours. Otherwise
   * it is the lag, up to a window, at which the first target best repeats itself.
   */
  public int season() {
    Series series = predictions.get(0).series();
    return series
        .timeline()
        .map(timeline -> timeline.step().season())
        .filter(season -> season > 1)
        .orElseGet(
            () ->
                Baselines.bestLag(
                    series.values(windowing.targets().subList(0, 1)).toDoubleArray(),
                    windowing.window()));
  }

  /** Returns a score for each target, with the seasonal rule over this many rows. */
  public List<Score> scores(int season) {
    if (season < 1) {
      throw new InvalidDataException("the season is " + season + ", expected at least 1 row");
    }
    List<Score> scores = new ArrayList<>();
    int width = windowing.targets().size();
    for (int column = 0; column < width; column++) {
      List<String> name = windowing.targets().subList(column, column + 1);
      Map<Series, double[]> known = new HashMap<>();
      DoubleSummaryStatistics model = new DoubleSummaryStatistics();
      DoubleSummaryStatistics last = new DoubleSummaryStatistics();
      DoubleSummaryStatistics seasonal = new DoubleSummaryStatistics();
      for (Prediction prediction : predictions) {
        double[] values =
            known.computeIfAbsent(prediction.series(), one -> one.values(name).toDoubleArray());
        double[] predicted = prediction.values().toDoubleArray();
        int row = prediction.row();
        for (int step = 0; step < windowing.horizon(); step++) {
          double actual = values[row + step];
          model.accept(Math.abs(predicted[step * width + column] - actual));
          last.accept(Math.abs(Baselines.repeated(values, row, step, 1) - actual));
          seasonal.accept(Math.abs(Baselines.repeated(values, row, step, season) - actual));
        }
      }
      scores.add(
          new Score(name.get(0), model.getAverage(), last.getAverage(), seasonal.getAverage()));
    }
    return scores;
  }
}

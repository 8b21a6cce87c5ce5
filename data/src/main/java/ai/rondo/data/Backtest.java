package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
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

  /** Returns the rows in a season, as the dates and the values show it, or 1 if there is none. */
  public int season() {
    List<Series> series = predictions.stream().map(Prediction::series).distinct().toList();
    return Windowing.season(series, windowing.targets(), windowing.horizon());
  }

  /**
   * Returns a score for each target, with the seasonal rule over this many rows. Steps beyond the
   * end of a series, and values that were filled, don't count.
   */
  public List<Score> scores(int season) {
    return windowing.targets().stream()
        .map(
            name -> {
              List<double[]> errors = errors(name, season);
              return new Score(name, mean(errors, 0), mean(errors, 1), mean(errors, 2));
            })
        .toList();
  }

  /**
   * Returns whether the model's lead over both rules on a target is more than chance. It must halve
   * their error, or be twice its standard error over at least three horizons' worth of forecasts.
   *
   * @since 0.3.0
   */
  public boolean leadsClearly(String target, int season) {
    List<double[]> errors = errors(target, season);
    double independent = (double) predictions.size() / windowing.horizon();
    int rule = mean(errors, 1) <= mean(errors, 2) ? 1 : 2;
    double lead = mean(errors, rule) - mean(errors, 0);
    double variance =
        errors.stream().mapToDouble(e -> Math.pow(e[rule] - e[0] - lead, 2)).average().orElse(0);
    return lead > mean(errors, rule) / 2
        || (independent >= 3 && lead > 2 * Math.sqrt(variance / independent));
  }

  /** Returns the errors of the model, the last value and the last season at each known step. */
  private List<double[]> errors(String target, int season) {
    int column = windowing.targets().indexOf(target);
    if (season < 1 || column < 0) {
      throw new InvalidDataException(
          "found a season of %d and the target \"%s\", expected at least 1 row and one of %s"
              .formatted(season, target, windowing.targets()));
    }
    Map<Series, double[][]> tables = new HashMap<>();
    List<double[]> errors = new ArrayList<>();
    for (Prediction prediction : predictions) {
      double[][] table =
          tables.computeIfAbsent(
              prediction.series(),
              one ->
                  new double[][] {
                    one.values(List.of(target)).toDoubleArray(),
                    one.known(List.of(target)).toDoubleArray()
                  });
      double[] values = table[0];
      double[] predicted = prediction.values().toDoubleArray();
      int row = prediction.row();
      for (int step = 0; step < Math.min(windowing.horizon(), values.length - row); step++) {
        double actual = table[1][row + step];
        if (!Double.isNaN(actual)) {
          errors.add(
              new double[] {
                Math.abs(predicted[step * windowing.targets().size() + column] - actual),
                Math.abs(values[row - 1] - actual),
                Math.abs(values[row < season ? row - 1 : row - season + step % season] - actual)
              });
        }
      }
    }
    return errors;
  }

  private static double mean(List<double[]> errors, int kind) {
    return errors.stream().mapToDouble(three -> three[kind]).average().orElse(Double.NaN);
  }
}

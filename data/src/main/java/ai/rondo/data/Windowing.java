package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.fit.Windows;
import ai.rondo.internal.forecast.Properties;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What a forecasting model sees of a series, and what it predicts.
 *
 * @param columns the columns that it sees
 * @param targets the columns that it predicts
 * @param window how many rows it sees
 * @param horizon how many rows ahead it predicts
 * @param seriesColumn the column that tells a file's series apart, or {@code ""}
 * @since 0.2.0
 */
public record Windowing(
    List<String> columns, List<String> targets, int window, int horizon, String seriesColumn) {
  /** Copies the lists, and refuses what is empty. */
  public Windowing {
    columns = List.copyOf(columns);
    targets = List.copyOf(targets);
    if (columns.isEmpty() || targets.isEmpty() || window < 1 || horizon < 1) {
      throw new InvalidDataException(
          "found "
              + window
              + " rows of "
              + columns
              + " to predict "
              + horizon
              + " rows of "
              + targets
              + ", expected at least one row and one column of each");
    }
  }

  /** Predicts the same columns that the model sees. */
  public Windowing(List<String> columns, int window, int horizon) {
    this(columns, columns, window, horizon, "");
  }

  /** Returns what the metadata of a model from {@link Forecaster#newModel} says. */
  public static Optional<Windowing> of(Model model) {
    return Properties.read(model.metadata().properties());
  }

  Windows windows(List<Series> series) {
    return new Windows(series.stream().mapToInt(Series::rows).toArray(), window, horizon);
  }

  /** Refuses series of which none holds a window and its horizon, and notes each that doesn't. */
  void requireWindows(List<Series> series, Consumer<String> notes) {
    long least = (long) window + horizon;
    List<String> tooShort =
        series.stream()
            .filter(one -> one.rows() < least)
            .map(
                one ->
                    one
                        + " has "
                        + one.rows()
                        + " rows, expected at least "
                        + least
                        + " for the window and the horizon")
            .toList();
    if (tooShort.size() == series.size()) {
      throw new InvalidDataException(series.isEmpty() ? "there is no series" : tooShort.get(0));
    }
    tooShort.forEach(problem -> notes.accept(problem + ", and is left out"));
  }
}

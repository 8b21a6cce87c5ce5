package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.fit.Windows;
import ai.rondo.internal.forecast.History;
import ai.rondo.internal.forecast.Properties;
import ai.rondo.internal.forecast.Seasons;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Optional;

/**
 * What a forecasting model sees of a series, and what it predicts.
 *
 * @param columns the columns that it sees
 * @param targets the columns that it predicts
 * @param window how many rows it sees
 * @param horizon how many rows ahead it predicts
 * @param seriesColumn the column that tells a file's series apart, or {@code ""}
 * @param season the rows after which the series repeat: 1 if they don't, and 0 if that is unknown
 * @since 0.2.0
 */
public record Windowing(
    List<String> columns,
    List<String> targets,
    int window,
    int horizon,
    String seriesColumn,
    int season) {
  /** A default window has this many seasons, and at least this many rows. */
  private static final int SEASONS = 6;

  private static final int ROWS = 40;

  /** Copies the lists, and refuses what is empty. */
  public Windowing {
    columns = List.copyOf(columns);
    targets = List.copyOf(targets);
    if (columns.isEmpty() || targets.isEmpty() || window < 1 || horizon < 1 || season < 0) {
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

  /** Leaves the season for {@link Forecaster#newFit} to find. */
  public Windowing(
      List<String> columns, List<String> targets, int window, int horizon, String seriesColumn) {
    this(columns, targets, window, horizon, seriesColumn, 0);
  }

  /** Predicts the same columns that the model sees. */
  public Windowing(List<String> columns, int window, int horizon) {
    this(columns, columns, window, horizon, "");
  }

  /** Returns what the metadata of a model from {@link Forecaster#newModel} says. */
  public static Optional<Windowing> of(Model model) {
    return Properties.BUILT.read(model.metadata().properties());
  }

  /**
   * Returns what a model was made for or, failing that, what {@link #recordIn} left in it.
   *
   * @since 0.3.0
   */
  public static Optional<Windowing> recordedIn(Model model) {
    return of(model).or(() -> Properties.TRAINED.read(model.metadata().properties()));
  }

  /**
   * Returns a model whose metadata says that it was trained on this windowing. A model from {@link
   * Forecaster#newModel} keeps its own.
   *
   * @since 0.3.0
   */
  public Model recordIn(Model model) {
    return of(model).isPresent() ? model : Properties.TRAINED.recordIn(model, this);
  }

  /**
   * Returns the default for some series: their {@link Series#targets}, the season that they show,
   * and a window that follows it.
   *
   * @since 0.3.0
   */
  public static Windowing of(List<Series> series, int horizon) {
    return of(series, horizon, season(series, first(series).targets(), horizon));
  }

  /**
   * As {@link #of(List, int)}, with a given season. The window has six seasons, two horizons or 40
   * rows, whichever is most, as far as the longest series allows.
   *
   * @since 0.3.0
   */
  public static Windowing of(List<Series> series, int horizon, int season) {
    int period = Math.max(season, 1);
    int rows = longest(series);
    long wanted = Math.max(Math.max(ROWS, 2L * horizon), period * (period > 250 ? 2L : SEASONS));
    long window =
        Math.min(
            wanted + period - 1, Math.min(rows - horizon, Math.max(2L * rows / 3, 2L * period)));
    Series first = first(series);
    return new Windowing(
        first.columns(),
        first.targets(),
        (int) Math.max(2, window < period ? window : window / period * period),
        horizon,
        first.seriesColumn(),
        season);
  }

  /**
   * Returns a copy with another window.
   *
   * @since 0.3.0
   */
  public Windowing withWindow(int rows) {
    return new Windowing(columns, targets, rows, horizon, seriesColumn, season);
  }

  /**
   * Returns all rows of a series as the model sees them, [rows, columns]. A model that knows its
   * season gets a missing value from the season before, where that is the better guess.
   *
   * @since 0.3.0
   */
  public Tensor inputOf(Series series) {
    int rows = series.rows();
    return Tensor.wrap(history(series).window(rows, rows), rows, columns.size());
  }

  /** Returns a copy that knows its season. */
  Windowing withSeasonOf(List<Series> series) {
    return season > 0
        ? this
        : new Windowing(
            columns, targets, window, horizon, seriesColumn, season(series, targets, horizon));
  }

  /** Returns a copy with a model's own season. */
  Windowing withSeasonOf(Windowing own) {
    return new Windowing(columns, targets, window, horizon, seriesColumn, own.season);
  }

  History history(Series series) {
    return new History(series.known(columns), series.values(columns), season);
  }

  Windows windows(List<Series> series) {
    return new Windows(series.stream().mapToInt(Series::rows).toArray(), window, horizon);
  }

  /** Refuses series of which none holds a window and its horizon, and says what would fit. */
  void requireWindows(List<Series> series) {
    int rows = longest(series);
    if (rows < (long) window + horizon) {
      int ahead = rows - horizon >= Math.max(2, horizon) ? horizon : rows / 3;
      throw new InvalidDataException(
          "the %s has %d rows, expected at least %d for a window of %d and a horizon of %d; %s"
              .formatted(
                  series.size() == 1 ? "series" : "longest series",
                  rows,
                  (long) window + horizon,
                  window,
                  horizon,
                  rows < 8
                      ? "a new model needs at least 8"
                      : "a new model would fit with Windowing.window(%d) and Windowing.horizon(%d)"
                          .formatted(Math.min(rows - ahead, Math.max(ahead, window)), ahead)));
    }
  }

  static int season(List<Series> series, List<String> targets, int horizon) {
    int rows = longest(series);
    return Seasons.find(
        series.stream()
            .flatMap(one -> targets.stream().map(name -> one.values(List.of(name)).toDoubleArray()))
            .toList(),
        series.stream()
            .filter(one -> one.rows() == rows)
            .findFirst()
            .flatMap(Series::timeline)
            .map(timeline -> timeline.calendar().seasons())
            .orElse(List.of()),
        horizon);
  }

  private static int longest(List<Series> series) {
    return series.stream().mapToInt(Series::rows).reduce(first(series).rows(), Math::max);
  }

  private static Series first(List<Series> series) {
    return series.stream()
        .findFirst()
        .orElseThrow(() -> new InvalidDataException("there is no series"));
  }
}

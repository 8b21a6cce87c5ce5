package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.forecast.Properties;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The time from one row to the next. A model's season is a number of rows, so a model of monthly
 * data would give daily data a season of twelve days.
 */
final class RowSpacing {
  /** Fewer dates than this don't show their spacing for certain. */
  private static final int FEWEST_ROWS = 8;

  private RowSpacing() {}

  /** Returns a model that records the spacing of some series, if they all have the same. */
  static Model recordIn(Model model, List<Series> series) {
    List<Duration> found = series.stream().flatMap(one -> of(one).stream()).distinct().toList();
    return found.size() == 1 ? Properties.withSpacing(model, found.get(0)) : model;
  }

  /** Refuses a series whose rows are spaced otherwise than those that a model was trained on. */
  static void check(Optional<Duration> trained, Series series) {
    Optional<Duration> found = of(series);
    if (trained.isPresent() && found.isPresent() && areFarApart(trained.get(), found.get())) {
      throw new InvalidDataException(
          "%s has a row every %s, expected one every %s, on which the model's season rests; train a new model, or take the rows as they stand with CsvOptions.withoutDates"
              .formatted(series, words(found.get()), words(trained.get())));
    }
  }

  private static Optional<Duration> of(Series series) {
    return series
        .timeline()
        .filter(timeline -> series.rows() >= FEWEST_ROWS && !timeline.column().counted())
        .map(timeline -> timeline.calendar().spacing());
  }

  /** A logger's spacing may drift a little from one file to the next. */
  private static boolean areFarApart(Duration one, Duration other) {
    return one.minus(other).abs().multipliedBy(5).compareTo(one) > 0;
  }

  private static String words(Duration spacing) {
    long days = spacing.toDays();
    if (days == 0) {
      return spacing.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }
    return days == 1 ? "day" : days + " days";
  }
}

package ai.rondo.internal.time;

import ai.rondo.internal.time.DateFormat.Stamp;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * A date for each row of a table.
 *
 * @param name the name of their column
 * @param values the dates, all on one clock
 * @param format prints a date in ISO form, as precisely as the column does
 * @param counted whether the column only numbers the steps, so that the values are no real dates
 */
public record Dates(
    String name, List<LocalDateTime> values, DateTimeFormatter format, boolean counted) {
  /**
   * Puts stamps with offsets on the clock of the latest, unless their local times make a more
   * regular calendar: office hours start at nine in summer and in winter.
   */
  static Dates of(String name, List<Stamp> stamps, DateFormat written) {
    List<LocalDateTime> values = stamps.stream().map(Stamp::local).toList();
    DateTimeFormatterBuilder format = DateFormat.builder(written.shown);
    List<LocalTime> times = values.stream().map(LocalDateTime::toLocalTime).distinct().toList();
    if (!written.counts() && !times.equals(List.of(LocalTime.MIDNIGHT))) {
      format.appendLiteral(' ').append(DateTimeFormatter.ISO_LOCAL_TIME);
    }
    ZoneOffset clock =
        stamps.stream().max(Comparator.comparing(Stamp::local)).orElseThrow().offset();
    if (clock != null && times.size() > 1) {
      List<LocalDateTime> moved = stamps.stream().map(stamp -> stamp.on(clock)).toList();
      boolean local =
          moved.equals(values)
              || (values.stream().distinct().count() >= moved.stream().distinct().count()
                  && Calendar.regularity(values) > Calendar.regularity(moved));
      values = local ? values : moved;
      format.appendLiteral(clock.getId());
    }
    return new Dates(name, values, format.toFormatter(Locale.ROOT), written.counts());
  }

  /** Returns other dates of the same column. */
  public Dates with(List<LocalDateTime> others) {
    return new Dates(name, others, format, counted);
  }

  /** Prints a row's date. */
  public String text(int row) {
    return format.format(values.get(row));
  }
}

package ai.rondo.internal.time;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A date for each row of a table, all on one clock.
 *
 * @param format prints a date in ISO form, as precisely as the column does
 * @param counted whether the column only numbers the steps, so that the values are no real dates
 */
public record Dates(
    String name, List<LocalDateTime> values, DateTimeFormatter format, boolean counted) {
  private static final long MINUTE = Duration.ofMinutes(1).toNanos();

  /**
   * Puts times with offsets on the clock of the latest, unless their local times make a more
   * regular calendar: office hours start at nine in summer and in winter.
   */
  static Dates of(DateColumn column, List<ZonedDateTime> read, DateFormat written) {
    boolean counted = written.equals(DateFormat.COUNT);
    List<LocalDateTime> values = read.stream().map(ZonedDateTime::toLocalDateTime).toList();
    List<LocalTime> times = values.stream().map(LocalDateTime::toLocalTime).distinct().toList();
    DateTimeFormatterBuilder format = new DateTimeFormatterBuilder().appendPattern(written.shown());
    if (!counted && !times.equals(List.of(LocalTime.MIDNIGHT))) {
      String cell = column.cells().get(0);
      boolean seconds =
          cell.matches(".*:\\d\\d:.*")
              || times.stream().anyMatch(time -> time.toNanoOfDay() % MINUTE != 0);
      format
          .appendLiteral(cell.matches(".*\\dT\\d.*") ? 'T' : ' ')
          .append(
              seconds ? DateTimeFormatter.ISO_LOCAL_TIME : DateTimeFormatter.ofPattern("HH:mm"));
    }
    ZoneId clock = Collections.max(read).getZone();
    if (clock instanceof ZoneOffset && times.size() > 1) {
      List<LocalDateTime> moved =
          read.stream().map(time -> time.withZoneSameInstant(clock).toLocalDateTime()).toList();
      boolean lossless = Set.copyOf(values).size() >= Set.copyOf(moved).size();
      values =
          lossless && Calendar.regularity(values) > Calendar.regularity(moved) ? values : moved;
      format.appendLiteral(clock.getId());
    }
    return new Dates(column.name(), values, format.toFormatter(Locale.UK), counted);
  }

  /** Prints a row's date. */
  public String text(int row) {
    return format.format(values.get(row));
  }
}

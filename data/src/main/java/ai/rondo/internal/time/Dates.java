package ai.rondo.internal.time;

import ai.rondo.internal.time.DateFormat.Stamp;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * A date for each row of a table.
 *
 * @param name the name of their column
 * @param values the dates, all on one clock
 * @param format prints a date as precisely as the column does
 */
public record Dates(String name, List<LocalDateTime> values, DateTimeFormatter format) {
  /**
   * Puts stamps on the clock of the latest. If all have the same time of day they keep it, since
   * daily values that cross into summer time are still one day apart.
   */
  static Dates of(String name, List<Stamp> stamps, String datePattern) {
    List<LocalTime> times = stamps.stream().map(s -> s.local().toLocalTime()).distinct().toList();
    ZoneOffset clock =
        times.size() == 1
            ? null
            : stamps.stream().max(Comparator.comparing(Stamp::local)).orElseThrow().offset();
    DateTimeFormatterBuilder format = new DateTimeFormatterBuilder().appendPattern(datePattern);
    if (!times.equals(List.of(LocalTime.MIDNIGHT))) {
      format.appendLiteral(' ').append(DateTimeFormatter.ISO_LOCAL_TIME);
    }
    if (clock == null) {
      return new Dates(
          name, stamps.stream().map(Stamp::local).toList(), format.toFormatter(Locale.ROOT));
    }
    return new Dates(
        name,
        stamps.stream()
            .map(
                stamp ->
                    stamp
                        .local()
                        .atOffset(Objects.requireNonNullElse(stamp.offset(), clock))
                        .withOffsetSameInstant(clock)
                        .toLocalDateTime())
            .toList(),
        format.appendLiteral(clock.getId()).toFormatter(Locale.ROOT));
  }

  /** Returns the dates of some rows. */
  public Dates at(int[] rows) {
    return new Dates(name, Arrays.stream(rows).mapToObj(values::get).toList(), format);
  }

  /** Returns some rows from the earliest to the latest. Those of one date keep their order. */
  public int[] sorted(int[] rows) {
    return Arrays.stream(rows)
        .boxed()
        .sorted(Comparator.comparing(values::get))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /** Returns all rows from the earliest to the latest. */
  int[] order() {
    return sorted(IntStream.range(0, values.size()).toArray());
  }

  /** Prints a row's date. */
  public String text(int row) {
    return format.format(values.get(row));
  }
}

package ai.rondo.internal.time;

import ai.rondo.internal.csv.Layout;
import ai.rondo.internal.time.DateFormat.Lead;
import ai.rondo.internal.time.DateFormat.Stamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What came of reading a column of dates.
 *
 * @param dates the dates, unless even their order is unknown
 * @param doubt why the dates cannot be relied on, and the way out
 */
public record DateReading(Optional<Dates> dates, Optional<String> doubt) {
  /** The reading of a table that has no dates. */
  public static final DateReading NONE = new DateReading(Optional.empty(), Optional.empty());

  private static final int DIGITS_OF_SECONDS = 10;

  /** Spreadsheets count days; these are the counts from 1927 to 2064. */
  private static final Pattern SERIAL = Pattern.compile("[1-5]\\d{4}");

  private static final LocalDateTime SERIAL_START = LocalDateTime.of(1899, 12, 30, 0, 0);

  /**
   * Reads every cell in one format.
   *
   * @param dayFirst whether 01/02/2024 is in February, if the user has said
   */
  public static DateReading of(
      Layout layout, DateColumn column, Optional<Boolean> dayFirst, Consumer<String> notes) {
    List<String> cells = column.cells();
    if (cells.stream().allMatch(DateColumn.UNIX_TIME.asMatchPredicate())) {
      return certain(
          Dates.of(
              column.name(), cells.stream().map(DateReading::unixTime).toList(), DateFormat.DAYS));
    }
    if (column.name().equalsIgnoreCase("date")
        && cells.stream().allMatch(SERIAL.asMatchPredicate())) {
      notes.accept("the dates are read as a spreadsheet's count of days");
      return certain(
          Dates.of(
              column.name(), cells.stream().map(DateReading::serial).toList(), DateFormat.DAYS));
    }
    // Those who part their dates with points put the day first.
    boolean dotted = cells.get(0).matches("\\d\\d?\\.\\d\\d?\\..*");
    Optional<Lead> given = dayFirst.map(day -> day ? Lead.DAY : Lead.MONTH);
    List<Dates> readings = new ArrayList<>();
    int furthest = 0;
    for (DateFormat format : DateFormat.ALL) {
      if (format.lead() != Lead.CLEAR && given.filter(lead -> lead != format.lead()).isPresent()) {
        continue;
      }
      List<Stamp> stamps =
          cells.stream()
              .map(format::read)
              .takeWhile(Optional::isPresent)
              .map(Optional::get)
              .toList();
      furthest = Math.max(furthest, stamps.size());
      if (stamps.size() == cells.size()) {
        Dates dates = Dates.of(column.name(), stamps, format.shown());
        if (format.lead() == Lead.CLEAR || (dotted && format.lead() == Lead.DAY)) {
          return certain(dates);
        }
        if (readings.stream().noneMatch(other -> other.values().equals(dates.values()))) {
          readings.add(dates);
        }
      }
    }
    if (readings.isEmpty()) {
      String problem =
          "found \""
              + cells.get(furthest)
              + "\", expected a date"
              + (furthest == 0 ? " such as 2024-03-01" : " like those above it")
              + "; --date-column names another column, or \"none\"";
      return new DateReading(Optional.empty(), Optional.of(at(layout, column, furthest, problem)));
    }
    return readings.size() == 1
        ? certain(readings.get(0))
        : choose(layout, column, readings, notes);
  }

  /** Takes the only reading whose dates are evenly spaced, if there is exactly one. */
  private static DateReading choose(
      Layout layout, DateColumn column, List<Dates> readings, Consumer<String> notes) {
    Dates first = readings.get(0);
    int row =
        IntStream.range(0, first.values().size())
            .filter(i -> !first.values().get(i).equals(readings.get(1).values().get(i)))
            .findFirst()
            .orElseThrow();
    String cell = "\"" + column.cells().get(row) + "\"";
    List<Dates> even = readings.stream().filter(DateReading::isEven).toList();
    if (even.size() == 1) {
      notes.accept(
          cell
              + " is read as "
              + even.get(0).text(row)
              + ", since only then are the dates evenly spaced; --dates says otherwise");
      return certain(even.get(0));
    }
    String problem =
        cell
            + " may be "
            + first.text(row)
            + " or "
            + readings.get(1).text(row)
            + "; say which with --dates day-first or --dates month-first";
    boolean sameOrder =
        readings.stream().allMatch(other -> Arrays.equals(other.order(), first.order()));
    return new DateReading(
        sameOrder ? Optional.of(first) : Optional.empty(),
        Optional.of(at(layout, column, row, problem)));
  }

  private static boolean isEven(Dates dates) {
    List<LocalDateTime> sorted = dates.at(dates.order()).values();
    return Step.of(sorted).filter(step -> step.gaps(sorted).length == 0).isPresent();
  }

  private static Stamp unixTime(String cell) {
    long millis = Long.parseLong(cell) * (cell.length() > DIGITS_OF_SECONDS ? 1 : 1000);
    return new Stamp(
        LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC), ZoneOffset.UTC);
  }

  private static Stamp serial(String cell) {
    return new Stamp(SERIAL_START.plusDays(Long.parseLong(cell)), null);
  }

  private static String at(Layout layout, DateColumn column, int row, String problem) {
    return String.valueOf(
        layout
            .data()
            .get(row)
            .problem(column.columns().get(0), column.name(), problem)
            .getMessage());
  }

  private static DateReading certain(Dates dates) {
    return new DateReading(Optional.of(dates), Optional.empty());
  }
}

package ai.rondo.internal.time;

import ai.rondo.internal.csv.Columns;
import ai.rondo.internal.csv.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Where a table has its dates: in one column, or spread over several.
 *
 * @param name the column's name
 * @param columns the columns that hold the dates or a part of them
 * @param cells each row's date as one text
 */
public record DateColumn(String name, List<Integer> columns, List<String> cells) {
  private static final Pattern NAME =
      Pattern.compile("(?i)date|date[ _]?time|timestamp|time|ds|month|period|quarter");
  private static final Pattern UNIX_NAME =
      Pattern.compile("(?i)date|date[ _]?time|timestamp|time|ts|epoch|unix[ _]?time");

  /** Seconds or milliseconds since 1970, for the years from 1973 on. */
  static final Pattern UNIX_TIME = Pattern.compile("\\d{9,10}|\\d{12,13}");

  /** Returns a column that the user names. */
  public static DateColumn named(Layout layout, String name) {
    return at(layout, Columns.find(layout.names(), name));
  }

  /**
   * Finds the dates: in a column named like them, in the first that starts with one, or in columns
   * for the year, the month and so on. Failing those it returns a column that is named "date".
   */
  public static Optional<DateColumn> find(Layout layout) {
    int width = layout.names().size();
    if (width == 1) {
      return Optional.empty();
    }
    Optional<DateColumn> parts = fromParts(layout);
    List<Integer> dated =
        IntStream.range(0, width)
            .filter(column -> parts.isEmpty() || !parts.get().columns.contains(column))
            .filter(column -> startsWithDate(layout, column))
            .boxed()
            .toList();
    return dated.stream()
        .filter(column -> NAME.matcher(layout.names().get(column)).matches())
        .findFirst()
        .or(() -> dated.stream().findFirst())
        .map(column -> at(layout, column))
        .or(() -> parts)
        .or(() -> index(layout, "date").stream().mapToObj(i -> at(layout, i)).findFirst());
  }

  private static boolean startsWithDate(Layout layout, int column) {
    String name = layout.names().get(column);
    return layout.data().stream()
        .map(row -> row.cell(column))
        .filter(cell -> !cell.isEmpty())
        .limit(1)
        .anyMatch(
            cell ->
                (UNIX_NAME.matcher(name).matches() && UNIX_TIME.matcher(cell).matches())
                    || DateFormat.ALL.stream()
                        .anyMatch(format -> format.suits(name) && format.read(cell).isPresent()));
  }

  private static DateColumn at(Layout layout, int column) {
    return new DateColumn(layout.title(column), List.of(column), layout.cells(column))
        .withTimeOfDay(layout);
  }

  private static Optional<DateColumn> fromParts(Layout layout) {
    OptionalInt year = index(layout, "year");
    OptionalInt month = index(layout, "month");
    if (year.isEmpty() || month.isEmpty()) {
      return Optional.empty();
    }
    DateColumn date =
        new DateColumn("date", List.of(year.getAsInt()), layout.cells(year.getAsInt()))
            .with(layout, "-", month.getAsInt(), "");
    OptionalInt day = index(layout, "day");
    DateColumn whole =
        day.isEmpty() ? date : date.with(layout, "-", day.getAsInt(), "").withTimeOfDay(layout);
    return Optional.of(whole)
        .filter(
            found -> DateFormat.ALL.stream().anyMatch(f -> f.read(found.cells.get(0)).isPresent()));
  }

  /** Adds the time of day, if it stands in a column of its own or in columns of its parts. */
  private DateColumn withTimeOfDay(Layout layout) {
    if (cells.get(0).contains(":") || UNIX_TIME.matcher(cells.get(0)).matches()) {
      return this;
    }
    for (int column = 0; column < layout.names().size(); column++) {
      boolean likely =
          column == columns.get(0) + 1 || layout.names().get(column).equalsIgnoreCase("time");
      if (likely && layout.data().get(0).cell(column).matches("\\d\\d?:\\d\\d.*")) {
        return with(layout, " ", column, "");
      }
    }
    OptionalInt hour = index(layout, "hour");
    OptionalInt minute = index(layout, "minute");
    if (hour.isEmpty() || !layout.data().get(0).cell(hour.getAsInt()).matches("\\d\\d?")) {
      return this;
    }
    return minute.isEmpty()
        ? with(layout, " ", hour.getAsInt(), ":00")
        : with(layout, " ", hour.getAsInt(), "").with(layout, ":", minute.getAsInt(), "");
  }

  private DateColumn with(Layout layout, String before, int column, String after) {
    List<Integer> all = new ArrayList<>(columns);
    all.add(column);
    return new DateColumn(
        name,
        all,
        IntStream.range(0, cells.size())
            .mapToObj(row -> cells.get(row) + before + layout.data().get(row).cell(column) + after)
            .toList());
  }

  private static OptionalInt index(Layout layout, String name) {
    return IntStream.range(0, layout.names().size())
        .filter(column -> layout.names().get(column).equalsIgnoreCase(name))
        .findFirst();
  }
}

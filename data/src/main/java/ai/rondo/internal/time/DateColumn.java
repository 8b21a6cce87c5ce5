package ai.rondo.internal.time;

import ai.rondo.internal.csv.Columns;
import ai.rondo.internal.csv.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where a table may have its dates: in one column, or spread over several.
 *
 * @param name what the dates are called
 * @param columns the columns that hold the dates or a part of them
 * @param cells each row's date as one text
 */
public record DateColumn(String name, List<Integer> columns, List<String> cells) {
  /** A column that makes the date before it more precise. Only a name tells it from a shop's. */
  private enum Part {
    MONTH("-", "month|mo|mon|mnth|monat|mois|mes"),
    DAY("-", "day|dy|tag|jour|d[ií]a"),
    HOUR(" ", "hour|h|hh|hr|stunde|heure|hora|time|zeit|uhrzeit"),
    MINUTE(":", "minute|min"),
    QUARTER("-Q", "quarter|q|qtr|quartal|trimestre"),
    WEEK("-W", "(iso.?)?week|wk|kw|woche|semaine|semana");

    private final String separator;
    private final Pattern name;

    Part(String separator, String names) {
      this.separator = separator;
      this.name = Pattern.compile("(?iu)(" + names + ")(.?(of.*|num(ber)?|no|ending))?");
    }

    /** Returns the parts that can follow this one. */
    List<Part> finer() {
      return ordinal() < MINUTE.ordinal() ? List.of(values()[ordinal() + 1]) : List.of();
    }
  }

  private static final Pattern OTHER_PARTS =
      Pattern.compile("(?i)year|yr|season|week.?day|dow|doy");

  /** Returns the column that the user names, or the columns such as "year,month,day". */
  static Stream<DateColumn> named(Layout layout, String names) {
    List<Integer> columns =
        (layout.names().contains(names) ? Stream.of(names) : Stream.of(names.split(",", -1)))
            .map(name -> Columns.find(layout.names(), name.strip()))
            .toList();
    if (columns.size() == 1) {
      return startingAt(layout, columns.get(0));
    }
    DateColumn date = of(layout, columns.get(0));
    List<Part> parts = date.firstParts();
    for (int column : columns.subList(1, columns.size())) {
      String name = layout.names().get(column);
      Part part =
          Stream.concat(parts.stream().filter(p -> p.name.matcher(name).matches()), parts.stream())
              .findFirst()
              .orElse(Part.MINUTE);
      date = date.with(layout, part, column);
      parts = part.finer();
    }
    return Stream.of(date);
  }

  /** Returns a column by itself, and joined with each run of finer parts that the table has. */
  static Stream<DateColumn> startingAt(Layout layout, int column) {
    DateColumn date = of(layout, column);
    return Stream.concat(Stream.of(date), date.refined(layout, date.firstParts()));
  }

  /** Returns whether a column is named like a part of a date. */
  public static boolean isPart(String name) {
    return name.length() > 1
        && !name.equalsIgnoreCase("min")
        && (OTHER_PARTS.matcher(name).matches()
            || Stream.of(Part.values()).anyMatch(part -> part.name.matcher(name).matches()));
  }

  private static DateColumn of(Layout layout, int column) {
    return new DateColumn(layout.title(column), List.of(column), layout.cells(column));
  }

  private List<Part> firstParts() {
    if (cells.get(0).length() == 4) {
      return List.of(Part.MONTH, Part.QUARTER, Part.WEEK);
    }
    return cells.get(0).contains(":") ? List.of() : List.of(Part.HOUR);
  }

  private Stream<DateColumn> refined(Layout layout, List<Part> parts) {
    return parts.stream()
        .flatMap(
            part ->
                find(layout, part).stream()
                    .map(column -> with(layout, part, column))
                    .flatMap(
                        date ->
                            Stream.concat(Stream.of(date), date.refined(layout, part.finer()))));
  }

  private Optional<Integer> find(Layout layout, Part part) {
    return IntStream.range(0, layout.names().size())
        .filter(column -> !columns.contains(column))
        .filter(
            column ->
                part.name.matcher(layout.names().get(column)).matches()
                    || (part == Part.HOUR
                        && layout.data().get(0).cell(column).matches("\\d\\d?:\\d\\d.*")))
        .boxed()
        .findFirst();
  }

  private DateColumn with(Layout layout, Part part, int column) {
    List<Integer> all = new ArrayList<>(columns);
    all.add(column);
    List<String> joined = new ArrayList<>();
    for (int row = 0; row < cells.size(); row++) {
      String before = cells.get(row);
      String cell = layout.data().get(row).cell(column).replaceFirst("(?i)^[QW](?=\\d)", "");
      joined.add(
          (part == Part.MINUTE ? before.replaceFirst(":00$", "") : before)
              + part.separator
              + (part == Part.HOUR && !cell.contains(":") ? cell + ":00" : cell));
    }
    return new DateColumn(cells.get(0).length() == 4 ? "date" : name, all, joined);
  }
}

package ai.rondo.internal.time;

import ai.rondo.internal.csv.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a table may have its dates: in one column, or spread over several.
 *
 * @param columns the columns that hold the dates or a part of them
 * @param cells each row's date as one text
 */
public record DateColumn(String name, List<Integer> columns, List<String> cells) {
  /** A column that makes a date more precise. Only its name tells it from a shop's number. */
  private record Part(String separator, String names, List<Part> finer) {
    boolean isNamed(String name) {
      return name.matches("(?iu)(" + names + ")(.?(of.*|num(ber)?|no|ending))?");
    }
  }

  private static final Part MINUTE = new Part(":", "minute|min", List.of());
  private static final Part HOUR = new Part(" ", "hour|h[hr]?|stunde|heure|hora", List.of(MINUTE));
  private static final Part DAY = new Part("-", "day|dy|tag|jour|d[ií]a", List.of(HOUR));
  private static final List<Part> OF_YEAR =
      List.of(
          new Part("-", "month|mo|mon|mnth|monat|mois|mes", List.of(DAY)),
          new Part("-Q", "quarter|q|qtr|quartal|trimestre", List.of()),
          new Part("-W", "(iso.?)?week|wk|kw|woche|semaine|semana", List.of()));

  /**
   * Returns a column by itself, and then joined with each run of finer parts that the table has.
   *
   * @param given the columns that the user has named as parts, in their order
   */
  static Stream<DateColumn> startingAt(Layout layout, int column, List<Integer> given) {
    DateColumn date = new DateColumn(layout.title(column), List.of(column), layout.cells(column));
    return date.refined(layout, date.cells.get(0).length() == 4 ? OF_YEAR : List.of(HOUR), given);
  }

  private Stream<DateColumn> refined(Layout layout, List<Part> parts, List<Integer> given) {
    Stream<DateColumn> all = Stream.of(this);
    for (Part part : parts) {
      for (int i = 0; i < layout.names().size(); i++) {
        boolean clock =
            part.equals(HOUR) && layout.data().get(0).cell(i).matches("\\d\\d?:\\d\\d.*");
        boolean next = given.indexOf(i) == columns.size() && part.equals(parts.get(0));
        if (!columns.contains(i) && (clock || next || part.isNamed(layout.names().get(i)))) {
          all = Stream.concat(all, with(layout, part, i).refined(layout, part.finer, given));
        }
      }
    }
    return all;
  }

  private DateColumn with(Layout layout, Part part, int column) {
    List<Integer> all = new ArrayList<>(columns);
    all.add(column);
    List<String> joined = new ArrayList<>();
    for (int row = 0; row < cells.size(); row++) {
      String before =
          part.equals(MINUTE) ? cells.get(row).replaceFirst(":00$", "") : cells.get(row);
      String cell = layout.data().get(row).cell(column).replaceFirst("(?i)^[QW](?=\\d)", "");
      joined.add(
          before + part.separator + cell + (part.equals(HOUR) && !cell.contains(":") ? ":00" : ""));
    }
    return new DateColumn(OF_YEAR.contains(part) ? "date" : name, all, joined);
  }
}

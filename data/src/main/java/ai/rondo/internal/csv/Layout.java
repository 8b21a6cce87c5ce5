package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Where a sheet's table lies, among titles, comments and footnotes.
 *
 * @param names a name, or {@code ""}, for each column
 * @param data the rows of data
 * @param delimiter what separated the cells
 */
public record Layout(List<String> names, List<Row> data, char delimiter) {
  private static final Pattern ENDS_IN_FRACTION =
      Pattern.compile("(^|[\\s<>~-])\\p{Nd}++\\p{P}\\p{Nd}++$");
  private static final String DATED = "\\d+[-/.:]\\d+[-/.:T\\d Z+]*";
  private static final int LONGEST_TITLE = 50;
  private static final Pattern TOTAL =
      Pattern.compile("(?i)(grand |sub)?totals?:?|sum:?|average:?");

  private static final String SWALLOWED =
      "a quote runs on over lines that look like rows; delete the quote, or the cell's line breaks";
  private static final String HEADER_OR_DATA =
      "the row counts up from 0, so it may be a header or data; say which with"
          + " CsvOptions.withHeader(true) or CsvOptions.withHeader(false)";
  private static final String ONE_OR_TWO =
      "\" may be one number or two; say which with CsvOptions.withDecimalMark(',') or"
          + " CsvOptions.withDelimiter(',')";

  /** Finds the table in a sheet's rows: all of them, or the first ones of a long file. */
  public static Layout of(Sheet sheet, List<Row> all, Hints hints, Consumer<String> notes) {
    int width = commonWidth(all);
    List<Row> rows = new ArrayList<>(all);
    int start = firstDataRow(rows, width);
    if (start + 1 < rows.size() && namesAreQuantities(rows.get(start), rows.get(start + 1))) {
      start++;
    }
    boolean unnamed = hints.header().equals(Optional.of(false));
    // A row of units looks like data if it has a dash for a column without a unit.
    for (int i = Math.max(start - 1, 1); !unnamed && i <= start && i + 1 < rows.size(); i++) {
      if (Units.areUnder(rows.get(i - 1), rows.get(i), rows.get(i + 1), width)) {
        notes.accept("row " + rows.remove(i).number() + " is left out as units");
        start = i;
        break;
      }
    }
    boolean named = start > 0 && !unnamed && rows.get(start - 1).cells().size() >= width;
    if (!named && hints.header().orElse(false)) {
      named = true;
      start++;
    }
    List<String> names =
        named && start <= rows.size()
            ? names(rows.get(start - 1), width)
            : Collections.nCopies(width, "");
    List<Row> data =
        dataAmong(rows.subList(Math.min(start, rows.size()), rows.size()), width, notes);
    if (data.isEmpty()) {
      throw new InvalidDataException("has no rows of numbers");
    }
    if (!named && hints.header().isEmpty()) {
      refuseNumberedHeader(data);
    }
    if (!named && sheet.delimiter() == ',' && hints.delimiter().isEmpty()) {
      refuseSplitFractions(data, start > 0);
    }
    int firstKept = named ? start - 1 : start;
    if (firstKept > 0) {
      notes.accept(
          "the rows above row " + rows.get(firstKept).number() + " are left out as a title");
    }
    if (width == 1 && data.get(data.size() - 1).number() - data.get(0).number() >= data.size()) {
      notes.accept("blank rows among the numbers are left out");
    }
    Layout layout = new Layout(names, data, sheet.delimiter());
    layout.checked(data);
    return layout;
  }

  /** Returns the data among further rows of a long file. */
  public List<Row> more(List<Row> rows, Consumer<String> notes) {
    return checked(dataAmong(rows, names.size(), notes));
  }

  /** Returns a column's name, or its number from 1 if it has none of its own. */
  public String title(int column) {
    String name = names.get(column);
    boolean own = !name.isEmpty() && names.indexOf(name) == names.lastIndexOf(name);
    return own ? name : Integer.toString(column + 1);
  }

  /** Returns the cells of a column. */
  public List<String> cells(int column) {
    return data.stream().map(row -> row.cell(column)).toList();
  }

  /** Counts the different pairs of values in two columns. */
  public static long pairs(List<?> a, List<?> b) {
    return IntStream.range(0, a.size())
        .mapToObj(i -> List.of(a.get(i), b.get(i)))
        .distinct()
        .count();
  }

  private static List<Row> dataAmong(List<Row> rows, int width, Consumer<String> notes) {
    List<Row> data = new ArrayList<>(rows);
    data.removeIf(Row::isComment);
    while (width > 1 && !data.isEmpty() && isFootnote(data.get(data.size() - 1))) {
      notes.accept("row " + data.remove(data.size() - 1).number() + " is left out as a footnote");
    }
    return data;
  }

  private List<Row> checked(List<Row> rows) {
    Pattern parts = Pattern.compile(Pattern.quote(String.valueOf(delimiter)));
    for (Row row : rows) {
      if (row.cells().size() > names.size()) {
        throw row.problem(
            names.size(),
            "",
            "the row has " + row.cells().size() + " cells, expected " + names.size());
      }
      if (isLabelled(row) && TOTAL.matcher(row.cell(0)).matches()) {
        throw row.problem("\"" + row.cell(0) + "\" looks like a summary, not data; delete the row");
      }
      // Two stray quotes make one cell of all the rows between them.
      if (row.cells().stream()
          .filter(cell -> cell.indexOf('\n') >= 0)
          .flatMap(cell -> cell.lines().skip(1).map(line -> List.of(parts.split(line, -1))))
          .anyMatch(
              line ->
                  line.size() > 1
                      && line.size() <= names.size()
                      && line.stream().anyMatch(Cell::isNumber))) {
        throw row.problem(SWALLOWED);
      }
    }
    return rows;
  }

  /** Returns the most common width of the rows that hold a number, or the greatest of several. */
  private static int commonWidth(List<Row> rows) {
    Map<Integer, Long> counts =
        rows.stream()
            .filter(Row::hasNumber)
            .collect(Collectors.groupingBy(row -> row.cells().size(), Collectors.counting()));
    return counts.entrySet().stream()
        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse(0);
  }

  /**
   * A title may hold a number, as "Readings, 2024" does, if a header parts it from unlabelled data.
   */
  private static int firstDataRow(List<Row> rows, int width) {
    int[] data =
        IntStream.range(0, rows.size())
            .filter(i -> isData(rows.get(i), width))
            .limit(LONGEST_TITLE)
            .toArray();
    for (int i : data) {
      if (!isLabelled(rows.get(i))) {
        boolean underHeader =
            i > 0 && !isData(rows.get(i - 1), width) && rows.get(i - 1).cells().size() >= width;
        return underHeader && width > 1 ? i : data[0];
      }
    }
    return data.length == 0 ? rows.size() : data[0];
  }

  /** Columns may be named 25% and 50%, and then hold numbers of another kind. */
  private static boolean namesAreQuantities(Row first, Row next) {
    return first.hasNumber()
        && IntStream.range(0, first.cells().size())
            .filter(column -> Cell.isNumber(first.cell(column)))
            .allMatch(
                column ->
                    !Cell.of(first.cell(column)).digits().equals(first.cell(column))
                        && Cell.of(next.cell(column)).digits().equals(next.cell(column)))
        && !first.cell(0).matches(DATED);
  }

  private static boolean isLabelled(Row row) {
    return !row.cell(0).isEmpty() && Character.isLetter(row.cell(0).charAt(0));
  }

  private static boolean isData(Row row, int width) {
    if (row.isComment()) {
      return false;
    }
    String first = row.cell(0);
    boolean dated = first.matches(DATED);
    boolean filled =
        row.cells().stream().anyMatch(cell -> Cell.isNumber(cell) || Cell.isPlaceholder(cell))
            || (width == 1 && (first.isEmpty() || ENDS_IN_FRACTION.matcher(first).find()));
    return dated || (filled && (row.cells().size() >= width || Cell.isNumber(first)));
  }

  private static boolean isFootnote(Row row) {
    return row.cells().size() == 1 && isLabelled(row) && row.cell(0).contains(" ");
  }

  /** NumPy writes its header as a comment. */
  private static List<String> names(Row header, int width) {
    List<String> names = new ArrayList<>(header.cells());
    if (names.get(0).equals("#") && names.size() > width) {
      names.remove(0);
    } else if (header.isComment()) {
      names.set(0, names.get(0).substring(1).strip());
    }
    return names;
  }

  /** Pandas names columns 0, 1, 2 and so on when they have no names. */
  private static void refuseNumberedHeader(List<Row> data) {
    List<String> first = data.get(0).cells().stream().filter(cell -> !cell.isEmpty()).toList();
    if (first.size() > 1
        && IntStream.range(0, first.size()).allMatch(i -> first.get(i).equals("" + i))
        && data.stream()
            .flatMap(row -> row.cells().stream())
            .anyMatch(c -> c.matches(".*[.,]\\d+"))) {
      throw data.get(0).problem(HEADER_OR_DATA);
    }
  }

  /** One column with decimal commas looks like two columns of whole numbers. */
  private static void refuseSplitFractions(List<Row> data, boolean underOneName) {
    if (data.stream().allMatch(row -> String.join(",", row.cells()).matches("-?\\d+(,\\d+)?"))) {
      for (Row row : data) {
        String line = String.join(",", row.cells());
        if (line.matches(underOneName ? ".*,.*" : "-0,.*|.*,0\\d+")) {
          throw row.problem("\"" + line + ONE_OR_TWO);
        }
      }
    }
  }
}

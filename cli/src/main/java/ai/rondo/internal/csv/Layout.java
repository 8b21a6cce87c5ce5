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
 */
record Layout(List<String> names, List<Row> data) {
  /** What people put in place of a number. A row with one is faulty data, and never a header. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?i)#?n/?a|nan|null|none|[-+]?inf(inity)?|[-?\u2013\u2014]+|#[a-z/0]+[!?]");

  private static final Pattern ENDS_IN_FRACTION =
      Pattern.compile("(^|[\\s<>~-])\\p{Nd}++\\p{P}\\p{Nd}++$");
  private static final int LONGEST_TITLE = 50;
  private static final Pattern TOTAL =
      Pattern.compile("(?i)(grand |sub)?totals?:?|sum:?|average:?");

  static Layout of(Sheet sheet, CsvOptions options, Consumer<String> notes) {
    List<Row> rows = sheet.rows();
    int width = commonWidth(rows);
    int start = firstDataRow(rows, width);
    boolean named =
        start > 0
            && !options.header().equals(Optional.of(false))
            && rows.get(start - 1).cells().size() >= width;
    if (!named && options.header().orElse(false)) {
      named = true;
      start++;
    }
    List<Row> data = new ArrayList<>(rows.subList(Math.min(start, rows.size()), rows.size()));
    data.removeIf(Row::isComment);
    while (width > 1 && !data.isEmpty() && isFootnote(data.get(data.size() - 1))) {
      notes.accept("row " + data.remove(data.size() - 1).number() + " is left out as a footnote");
    }
    if (data.isEmpty()) {
      throw new InvalidDataException("has no rows of numbers");
    }
    if (!named && options.header().isEmpty()) {
      refuseNumberedHeader(data);
    }
    if (!named && sheet.delimiter() == ',' && options.delimiter().isEmpty()) {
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
    List<String> names = named ? names(rows.get(start - 1), width) : Collections.nCopies(width, "");
    data.forEach(row -> check(row, names.size()));
    return new Layout(names, data);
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

  private static boolean isLabelled(Row row) {
    return !row.cell(0).isEmpty() && Character.isLetter(row.cell(0).charAt(0));
  }

  private static boolean isData(Row row, int width) {
    if (row.isComment()) {
      return false;
    }
    String first = row.cell(0);
    boolean dated = first.matches("\\d+[-/.:]\\d+[-/.:T\\d Z+]*");
    boolean filled =
        row.cells().stream()
                .anyMatch(cell -> DecimalMark.isNumber(cell) || PLACEHOLDER.matcher(cell).matches())
            || (width == 1 && (first.isEmpty() || ENDS_IN_FRACTION.matcher(first).find()));
    return dated || (filled && (row.cells().size() >= width || DecimalMark.isNumber(first)));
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

  private static void check(Row row, int width) {
    if (row.cells().size() > width) {
      throw row.problem(
          width, "", "the row has " + row.cells().size() + " cells, expected " + width);
    }
    if (TOTAL.matcher(row.cell(0)).matches()) {
      throw row.problem(
          0, "", "\"" + row.cell(0) + "\" looks like a summary and not like data; delete the row");
    }
  }

  /** Pandas names columns 0, 1, 2 and so on when they have no names. */
  private static void refuseNumberedHeader(List<Row> data) {
    List<String> first = data.get(0).cells().stream().filter(cell -> !cell.isEmpty()).toList();
    boolean counts =
        first.size() > 1
            && IntStream.range(0, first.size())
                .allMatch(i -> first.get(i).equals(Integer.toString(i)));
    if (counts
        && data.stream()
            .flatMap(row -> row.cells().stream())
            .anyMatch(cell -> cell.matches(".*[.,]\\d+"))) {
      throw data.get(0)
          .problem(
              0,
              "",
              "the row counts up from 0, so it may be a header or data; say which with --header yes"
                  + " or --header no");
    }
  }

  /** One column with decimal commas looks like two columns of whole numbers. */
  private static void refuseSplitFractions(List<Row> data, boolean underOneName) {
    if (!data.stream().allMatch(row -> String.join(",", row.cells()).matches("-?\\d+(,\\d+)?"))) {
      return;
    }
    for (Row row : data) {
      if (row.cells().size() == 2
          && (underOneName || row.cell(0).equals("-0") || row.cell(1).matches("0\\d+"))) {
        throw row.problem(
            0,
            "",
            "\""
                + String.join(",", row.cells())
                + "\" may be one number or two; say which with --decimal comma or --delimiter ,");
      }
    }
  }
}

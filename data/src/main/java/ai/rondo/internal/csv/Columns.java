package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells columns of numbers from those of dates and labels, and finds a column that is named. */
public final class Columns {
  private static final Pattern KEY_NAME =
      Pattern.compile("(?i)date|time|datetime|timestamp|index|unnamed: 0");

  /** Digits that fail to be a number still mark a column of data, and are reported as a fault. */
  private static final Pattern MISWRITTEN =
      Pattern.compile("(?!\\d{1,4}\\.\\d{1,2}\\.\\d{1,4}$)-?\\d[\\d.,]*");

  private static final Pattern COUNTER_NAME = Pattern.compile("(?i)n[or]\\.?|id|row|step|t|#|");

  private Columns() {}

  /** Returns whether a column is read when none is named. An empty one is, to be reported. */
  public static boolean holdsNumbers(Layout layout, int column) {
    return isBlank(layout, column)
        ? !layout.names().get(column).isEmpty()
        : !isKey(layout, column)
            && layout.cells(column).stream()
                .anyMatch(cell -> Cell.isNumber(cell) || MISWRITTEN.matcher(cell).matches());
  }

  /** Returns whether every cell of a column is empty. */
  public static boolean isBlank(Layout layout, int column) {
    return layout.data().stream().allMatch(row -> row.cell(column).isEmpty());
  }

  /** Returns whether a column holds nothing but 0 and 1, as one that marks holidays does. */
  public static boolean isFlag(Layout layout, int column) {
    return layout.cells(column).stream()
        .distinct()
        .allMatch(cell -> cell.matches("[01]([.,]0+)?") || Cell.isMissing(cell));
  }

  /** Returns whether a column only numbers the rows: it counts, and comes first or is so named. */
  public static boolean isCounter(Layout layout, int column) {
    List<String> cells = layout.cells(column);
    if (!cells.get(0).matches("\\d{1,9}")) {
      return false;
    }
    int first = Integer.parseInt(cells.get(0));
    return (COUNTER_NAME.matcher(layout.names().get(column)).matches()
            || (column == 0 && first <= 1))
        && IntStream.range(0, cells.size())
            .allMatch(row -> cells.get(row).equals(Integer.toString(first + row)));
  }

  /** Recognises a column of times by its name, and a data frame's index by its lack of one. */
  private static boolean isKey(Layout layout, int column) {
    List<String> names = layout.names();
    return names.size() > 1
        && (KEY_NAME.matcher(names.get(column)).matches()
            || (column == 0 && names.get(0).isEmpty() && !names.get(1).isEmpty()));
  }

  /** Returns the index of the column with this name, or with this number from 1. */
  public static int find(List<String> names, String wanted) {
    Predicate<String> same = names.contains(wanted) ? wanted::equals : wanted::equalsIgnoreCase;
    int[] found = IntStream.range(0, names.size()).filter(i -> same.test(names.get(i))).toArray();
    if (found.length > 1) {
      throw new InvalidDataException(
          "has " + found.length + " columns named \"" + wanted + "\"; choose one by its number");
    }
    int number = wanted.matches("[1-9]\\d{0,8}") ? Integer.parseInt(wanted) : Integer.MAX_VALUE;
    if (found.length == 1 || number <= names.size()) {
      return found.length == 1 ? found[0] : number - 1;
    }
    String known =
        String.join("", names).isEmpty() ? "" : '"' + String.join("\", \"", names) + "\" or ";
    throw new InvalidDataException(
        "has no column \"%s\", expected %sa number from 1 to %d"
            .formatted(wanted, known, names.size()));
  }
}

package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Chooses the columns to read. */
final class Columns {
  private static final Pattern KEY_NAME =
      Pattern.compile("(?i)date|time|datetime|timestamp|index|unnamed: 0");

  /** A number with a currency or unit, which marks a column of data and not one of labels. */
  private static final Pattern QUANTITY =
      Pattern.compile("[-+(']?\\p{Sc}?\\h?-?\\d[\\d.,]*\\h?[%\\p{Sc})]?");

  private static final Pattern DOTTED_DATE = Pattern.compile("\\d{1,4}\\.\\d{1,2}\\.\\d{1,4}");

  private Columns() {}

  /** Returns the indices of the wanted columns or, if none is named, of all that hold numbers. */
  static List<Integer> choose(Layout layout, List<String> wanted, Consumer<String> notes) {
    if (!wanted.isEmpty()) {
      return wanted.stream().map(name -> find(layout.names(), name)).toList();
    }
    List<Integer> chosen = new ArrayList<>();
    for (int column = 0; column < layout.names().size(); column++) {
      int index = column;
      String name = layout.names().get(column);
      List<String> cells = layout.data().stream().map(row -> row.cell(index)).toList();
      boolean blank = cells.stream().allMatch(String::isEmpty);
      if (blank && name.isEmpty()) {
        continue;
      }
      if (blank || (cells.stream().anyMatch(Columns::isQuantity) && !isKey(layout, column))) {
        chosen.add(column);
      } else {
        notes.accept(
            "column "
                + (name.isEmpty() ? Integer.toString(column + 1) : "\"" + name + "\"")
                + " is left out as dates or labels; --columns chooses");
      }
    }
    if (chosen.isEmpty()) {
      throw new InvalidDataException("has no column of numbers");
    }
    return chosen;
  }

  private static boolean isQuantity(String cell) {
    return DecimalMark.isNumber(cell)
        || (QUANTITY.matcher(cell).matches() && !DOTTED_DATE.matcher(cell).matches());
  }

  /** Recognises a column of times by its name, and a data frame's index by its lack of one. */
  private static boolean isKey(Layout layout, int column) {
    List<String> names = layout.names();
    return names.size() > 1
        && (KEY_NAME.matcher(names.get(column)).matches()
            || (column == 0 && names.get(0).isEmpty() && !names.get(1).isEmpty()));
  }

  private static int find(List<String> names, String wanted) {
    List<Integer> found =
        IntStream.range(0, names.size())
            .filter(
                i ->
                    names.contains(wanted)
                        ? names.get(i).equals(wanted)
                        : names.get(i).equalsIgnoreCase(wanted))
            .boxed()
            .toList();
    if (found.size() > 1) {
      throw new InvalidDataException(
          "has " + found.size() + " columns named \"" + wanted + "\"; choose one by its number");
    }
    if (found.size() == 1) {
      return found.get(0);
    }
    if (wanted.matches("[1-9]\\d{0,8}") && Integer.parseInt(wanted) <= names.size()) {
      return Integer.parseInt(wanted) - 1;
    }
    String known =
        names.stream()
            .filter(name -> !name.isEmpty())
            .map(name -> "\"" + name + "\", ")
            .collect(Collectors.joining());
    throw new InvalidDataException(
        "has no column \""
            + wanted
            + "\", expected "
            + known
            + (known.isEmpty() ? "" : "or ")
            + "a number from 1 to "
            + names.size());
  }
}

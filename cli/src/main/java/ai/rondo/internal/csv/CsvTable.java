package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * The numbers in a CSV file.
 *
 * @param names each column's name, or its number from 1 if it has none
 * @param values {@code [rows, columns]}: int64 if every cell is written as an integer, else double
 */
public record CsvTable(List<String> names, Tensor values) {
  private static final Pattern INTEGER = Pattern.compile("[-+]?\\d{1,18}");

  /**
   * Reads a file.
   *
   * @param notes is told of each row or column that is left out
   * @throws InvalidDataException with the row and column, if a cell is empty, ambiguous or no
   *     number
   */
  public static CsvTable read(Path file, CsvOptions options, Consumer<String> notes) {
    byte[] bytes = FileBytes.read(file);
    try {
      return parse(bytes, options, note -> notes.accept(file + ": " + note));
    } catch (InvalidDataException e) {
      throw new InvalidDataException(file + ": " + e.getMessage(), e);
    }
  }

  static CsvTable parse(byte[] bytes, CsvOptions options, Consumer<String> notes) {
    Sheet sheet = Sheet.parse(Encodings.decode(bytes), options);
    Layout layout = Layout.of(sheet, options, notes);
    List<Integer> columns = Columns.choose(layout, options.columns(), notes);
    DecimalMark mark =
        options.decimalMark().orElseGet(() -> decimalMark(layout, columns, sheet.delimiter()));
    int[] shape = {layout.data().size(), columns.size()};
    List<String> numbers = new ArrayList<>();
    for (Row row : layout.data()) {
      for (int column : columns) {
        numbers.add(number(row, column, layout.names().get(column), mark));
      }
    }
    Tensor values =
        numbers.stream().allMatch(INTEGER.asMatchPredicate())
            ? Tensor.wrap(numbers.stream().mapToLong(Long::parseLong).toArray(), shape)
            : Tensor.wrap(numbers.stream().mapToDouble(Double::parseDouble).toArray(), shape);
    List<String> names =
        columns.stream()
            .map(
                i ->
                    layout.names().get(i).isEmpty()
                        ? Integer.toString(i + 1)
                        : layout.names().get(i))
            .toList();
    return new CsvTable(names, values);
  }

  private static String number(Row row, int column, String name, DecimalMark mark) {
    String cell = row.cell(column);
    if (cell.isEmpty()) {
      throw row.problem(column, name, "the cell is empty, expected a number");
    }
    if (!mark.reads(cell)) {
      String hint =
          DecimalMark.isNumber(cell)
              ? " with a decimal " + mark.name().toLowerCase(Locale.ROOT)
              : "";
      throw row.problem(column, name, "found \"" + cell + "\", expected a number" + hint);
    }
    String plain = mark.plain(cell);
    if (Double.isInfinite(Double.parseDouble(plain))) {
      throw row.problem(column, name, "\"" + cell + "\" is too large");
    }
    return plain;
  }

  /** Goes by the first cell that only one mark can read, and failing that by the delimiter. */
  private static DecimalMark decimalMark(Layout layout, List<Integer> columns, char delimiter) {
    DecimalMark usual = delimiter == ';' ? DecimalMark.COMMA : DecimalMark.POINT;
    String unusual = usual == DecimalMark.COMMA ? "." : ",";
    InvalidDataException doubt = null;
    for (Row row : layout.data()) {
      for (int column : columns) {
        String cell = row.cell(column);
        boolean point = DecimalMark.POINT.reads(cell);
        if (point != DecimalMark.COMMA.reads(cell)) {
          return point ? DecimalMark.POINT : DecimalMark.COMMA;
        }
        if (point && doubt == null && cell.contains(unusual)) {
          doubt =
              row.problem(
                  column,
                  layout.names().get(column),
                  "\""
                      + cell
                      + "\" may be a fraction or thousands; say which with --decimal point or"
                      + " --decimal comma");
        }
      }
    }
    if (doubt != null) {
      throw doubt;
    }
    return usual;
  }
}

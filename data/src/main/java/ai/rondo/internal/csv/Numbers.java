package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads some columns of a table as numbers, with one decimal mark and one unit for each column. */
public final class Numbers {
  private static final Pattern INTEGER = Pattern.compile("[-+]?\\d{1,18}");
  private static final String IN_DOUBT =
      "\" may be a fraction or thousands; say which with CsvOptions.withDecimalMark('.') or"
          + " CsvOptions.withDecimalMark(',')";

  private final Layout layout;
  private final List<Integer> columns;
  private final DecimalMark mark;
  private final boolean allowsMissing;
  private final Consumer<String> notes;
  private final Map<Integer, String> units = new HashMap<>();

  /**
   * Settles the decimal mark.
   *
   * @param allowsMissing whether a missing value is read as NaN, or is an error
   */
  public Numbers(
      Layout layout,
      List<Integer> columns,
      Optional<DecimalMark> mark,
      boolean allowsMissing,
      Consumer<String> notes) {
    this.layout = layout;
    this.columns = columns;
    this.mark = mark.orElseGet(() -> decimalMark(layout, columns));
    this.allowsMissing = allowsMissing;
    this.notes = notes;
  }

  /** Returns [rows, columns]: int64 if every cell is written as an integer, and else double. */
  public Tensor read(List<Row> rows) {
    double[] reals = new double[Math.multiplyExact(rows.size(), columns.size())];
    long[] integers = new long[reals.length];
    boolean whole = true;
    int at = 0;
    for (Row row : rows) {
      for (int column : columns) {
        String number = number(row, column);
        reals[at] = Double.parseDouble(number);
        if (Double.isInfinite(reals[at])) {
          throw problem(row, column, "\"" + row.cell(column) + "\" is too large");
        }
        whole = whole && INTEGER.matcher(number).matches();
        integers[at++] = whole ? Long.parseLong(number) : 0;
      }
    }
    int[] shape = {rows.size(), columns.size()};
    return whole ? Tensor.wrap(integers, shape) : Tensor.wrap(reals, shape);
  }

  /** Returns a cell as Java spells numbers. */
  private String number(Row row, int column) {
    String text = row.cell(column);
    if (mark == DecimalMark.POINT && "".equals(units.get(column)) && Cell.isBare(text)) {
      return text;
    }
    Cell cell = Cell.of(text);
    if (!mark.reads(cell.digits())) {
      if (allowsMissing && Cell.isMissing(text)) {
        return "NaN";
      }
      throw problem(row, column, fault(text));
    }
    String plain = mark.plain(cell.digits());
    // Zero is zero in any unit, and spreadsheets often write it bare.
    if (Double.parseDouble(plain) != 0) {
      checkUnit(row, column, cell.unit());
    }
    if (!cell.unit().equals("%")) {
      return plain;
    }
    boolean exponent = plain.toLowerCase(Locale.ROOT).contains("e");
    return exponent ? Double.toString(Double.parseDouble(plain) / 100) : plain + "e-2";
  }

  private String fault(String text) {
    String found = text.isEmpty() ? "the cell is empty" : "found \"" + text + "\"";
    String hint = "";
    if (Cell.isMissing(text)) {
      hint = "; CsvOptions.withMissing(FILL) or CsvOptions.withMissing(DROP) goes on without it";
    } else if (Cell.isNumber(text)) {
      hint = " with a decimal " + mark.name().toLowerCase(Locale.ROOT);
    }
    return found + ", expected a number" + hint;
  }

  /** An amount may lack its column's currency sign, but a bare 4 among percentages is unclear. */
  private void checkUnit(Row row, int column, String unit) {
    String usual = units.get(column);
    if (usual == null && unit.equals("%")) {
      notes.accept("column \"" + layout.title(column) + "\" is read as fractions, so 50% is 0.5");
    }
    if (usual == null || (usual.isEmpty() && !unit.equals("%"))) {
      units.put(column, unit);
    } else if (!usual.equals(unit) && (usual.equals("%") || !unit.isEmpty())) {
      String expected = usual.isEmpty() ? "without a unit" : "in " + usual;
      throw problem(
          row, column, "found \"" + row.cell(column) + "\", expected a number " + expected);
    }
  }

  private InvalidDataException problem(Row row, int column, String problem) {
    return row.problem(column, layout.names().get(column), problem);
  }

  /** Goes by the first cell that only one mark can read, and failing that by the delimiter. */
  private static DecimalMark decimalMark(Layout layout, List<Integer> columns) {
    DecimalMark usual = layout.delimiter() == ';' ? DecimalMark.COMMA : DecimalMark.POINT;
    String unusual = usual == DecimalMark.COMMA ? "." : ",";
    InvalidDataException doubt = null;
    for (Row row : layout.data()) {
      for (int column : columns) {
        String digits = Cell.of(row.cell(column)).digits();
        boolean point = DecimalMark.POINT.reads(digits);
        if (point != DecimalMark.COMMA.reads(digits)) {
          return point ? DecimalMark.POINT : DecimalMark.COMMA;
        }
        if (point && doubt == null && digits.contains(unusual)) {
          doubt =
              row.problem(column, layout.names().get(column), '"' + row.cell(column) + IN_DOUBT);
        }
      }
    }
    if (doubt != null) {
      throw doubt;
    }
    return usual;
  }
}

package ai.rondo.internal.csv;

import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;

/** Writes the lines of a CSV result. */
public final class CsvLine {
  /** What a spreadsheet would run as a formula, after any apostrophes that guard it. */
  private static final Pattern FORMULA = Pattern.compile("'*\\s*[-=+@]");

  private CsvLine() {}

  /**
   * Returns the cell for a text. An apostrophe keeps a spreadsheet from taking it for a formula.
   */
  public static String text(String text) {
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }

  /** Undoes {@link #text}. */
  static String unguarded(String cell) {
    return cell.startsWith("'") && FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell;
  }

  /** Returns the line for a row of names. */
  public static String header(List<String> names) {
    return of(names.stream().map(CsvLine::text).toList());
  }

  /** Joins cells with commas, and quotes those that need it. */
  public static String of(List<String> cells) {
    return CSVFormat.DEFAULT.format(cells.toArray());
  }

  /** Returns each element with as few digits as tell it apart in its type. */
  public static List<String> cells(Tensor tensor) {
    if (tensor.type() == ElementType.STRING) {
      return Arrays.stream(tensor.toStringArray()).map(CsvLine::text).toList();
    }
    if (!tensor.type().isFloatingPoint()) {
      return Arrays.stream(tensor.toLongArray()).mapToObj(Long::toString).toList();
    }
    boolean wide = tensor.type() == ElementType.DOUBLE;
    return Arrays.stream(tensor.toDoubleArray())
        .mapToObj(value -> wide ? number(value) : plain(value, Float.toString((float) value)))
        .toList();
  }

  /** Returns a number without needless zeros, and with an exponent only if it is tiny. */
  public static String number(double value) {
    return plain(value, Double.toString(value));
  }

  private static String plain(double value, String digits) {
    if (!Double.isFinite(value)) {
      return digits;
    }
    BigDecimal exact = new BigDecimal(digits).stripTrailingZeros();
    return exact.scale() < 0 ? exact.toPlainString() : exact.toString();
  }
}

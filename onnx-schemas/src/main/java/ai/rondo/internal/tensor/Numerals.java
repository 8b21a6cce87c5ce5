package ai.rondo.internal.tensor;

import ai.rondo.error.InvalidDataException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Pattern;

/** Numbers as the text that Cast reads and writes. */
final class Numerals {
  private static final MathContext DIGITS = new MathContext(8, RoundingMode.HALF_EVEN);
  private static final Pattern INTEGER = Pattern.compile("[-+]?[0-9]+");
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?([0-9]++[.]?[0-9]*+|[.][0-9]++)(e[-+]?[0-9]++)?");
  private static final int LONGEST_QUOTE = 40;

  private Numerals() {}

  /** Writes a number as onnxruntime does, which is C's {@code %.8g}. */
  static String format(double value) {
    if (Double.isNaN(value)) {
      return "NaN";
    }
    String sign = Math.copySign(1, value) < 0 ? "-" : "";
    if (Double.isInfinite(value)) {
      return sign + "INF";
    }
    BigDecimal rounded = new BigDecimal(Math.abs(value), DIGITS).stripTrailingZeros();
    int exponent = rounded.precision() - rounded.scale() - 1;
    if (exponent >= -4 && exponent < DIGITS.getPrecision()) {
      return sign + rounded.toPlainString();
    }
    return sign
        + rounded.movePointLeft(exponent).stripTrailingZeros().toPlainString()
        + String.format(Locale.ROOT, "e%+03d", exponent);
  }

  /** Reads a decimal number, or INF or NaN in any letter case. */
  static double parseReal(String text) {
    String numeral = text.strip().toLowerCase(Locale.ROOT);
    return switch (numeral) {
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      case "nan" -> Double.NaN;
      default -> {
        if (!DECIMAL.matcher(numeral).matches()) {
          throw new InvalidDataException(quote(text) + " is not a number");
        }
        yield Double.parseDouble(numeral);
      }
    };
  }

  /** Reads an integer exactly. Any other number is cut towards zero. */
  static long parseInteger(String text) {
    if (!INTEGER.matcher(text.strip()).matches()) {
      return (long) parseReal(text);
    }
    try {
      return Long.parseLong(text.strip());
    } catch (NumberFormatException e) {
      throw new InvalidDataException(quote(text) + " is more than int64 can hold", e);
    }
  }

  private static String quote(String text) {
    return "the string \""
        + (text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text)
        + "\"";
  }
}

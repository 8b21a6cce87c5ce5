package ai.rondo.internal.csv;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text of a cell, taken apart into what may be a number and its unit.
 *
 * @param digits the number with its sign, or the whole text if it is not written as a quantity
 * @param unit {@code %}, a currency sign, or nothing
 */
record Cell(String digits, String unit) {
  /** A spreadsheet's apostrophe may lead, and accountants put negative amounts in parentheses. */
  private static final Pattern QUANTITY =
      Pattern.compile(
          "'?(?<open>\\()?(?<sign>[-+\u2212])?(?<before>\\p{Sc})?\\h?"
              + "(?<digits>[-+\u2212]?[\\d.,][-+eE\\d.,'\u2019\\h]*?)"
              + "\\h?(?<after>[%\\p{Sc}])?(?<close>\\))?");

  private static final Pattern MISSING =
      Pattern.compile("(?i)|#?n/?a|nan|null|none|[-?\u2013\u2014]+|#[a-z/0]+[!?]");
  private static final Pattern INFINITE = Pattern.compile("(?i)[-+]?inf(inity)?");

  static Cell of(String text) {
    if (isBare(text)) {
      return new Cell(text, "");
    }
    Matcher parts = QUANTITY.matcher(text);
    if (!parts.matches() || (parts.group("open") == null) != (parts.group("close") == null)) {
      return new Cell(text, "");
    }
    return new Cell(
        (parts.group("open") == null ? "" : "-") + part(parts, "sign") + part(parts, "digits"),
        part(parts, "before") + part(parts, "after"));
  }

  /**
   * Returns whether a text is digits with at most a minus before them and a point among them. Most
   * cells are, and this spares them every regular expression.
   */
  static boolean isBare(String text) {
    int first = text.startsWith("-") ? 1 : 0;
    int point = text.indexOf('.');
    for (int i = first; i < text.length(); i++) {
      if ((text.charAt(i) < '0' || text.charAt(i) > '9') && (i != point || i == first)) {
        return false;
      }
    }
    return text.length() > first;
  }

  /** Returns whether a text is a number, with or without a unit, under either decimal mark. */
  static boolean isNumber(String text) {
    String digits = of(text).digits;
    return isBare(digits) || DecimalMark.POINT.reads(digits) || DecimalMark.COMMA.reads(digits);
  }

  /** Returns whether a text is empty, or one of the things that people write for "no value". */
  static boolean isMissing(String text) {
    return MISSING.matcher(text).matches();
  }

  /** Returns whether a text stands in the place of a number, and so is never a column's name. */
  static boolean isPlaceholder(String text) {
    return !text.isEmpty() && (isMissing(text) || INFINITE.matcher(text).matches());
  }

  private static String part(Matcher parts, String name) {
    return parts.group(name) == null ? "" : parts.group(name);
  }
}

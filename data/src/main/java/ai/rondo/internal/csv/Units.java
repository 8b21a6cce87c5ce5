package ai.rondo.internal.csv;

import java.util.regex.Pattern;

/** Recognises the row of units that instruments and laboratories put under the names. */
final class Units {
  /** Single letters such as m, s or V are left out, since they are common names of columns too. */
  private static final Pattern UNIT =
      Pattern.compile(
          "\\[.*]|\\(.*\\)|%|\\p{Sc}|[°º]\\w?|[µμ]\\w{1,2}(/\\S{1,3})?|\\p{L}{1,3}/\\p{L}{1,3}[23²³]?|\\p{L}{1,2}[²³]|(?i:y{2,4}|d{1,2}|m{1,2}|hh)([-/.:"
              + " ](?i:[ymdhs]{1,4}))+"
              + "|[kMG]?(Wh|Hz|Pa)|[kMGm][WVAJN]|hPa|m?bar|psi|dB\\w?|pp[mb]|rpm|mph|[km]g|[kcmn]m|ml|ms|sec|deg"
              + " ?[CF]?|USD|EUR|GBP|(?i:pcs|units?|percent)");

  private static final int LONGEST_OTHER_UNIT = 4;

  private Units() {}

  /** Returns whether one row gives units for the names in another. */
  static boolean areUnder(Row names, Row units, int width) {
    return names.cells().size() >= Math.max(width, units.cells().size())
        && !names.hasNumber()
        && !units.hasNumber()
        && !units.isComment()
        && units.cells().stream()
            .anyMatch(cell -> UNIT.matcher(cell).matches() && !Cell.isMissing(cell))
        && units.cells().stream()
            .allMatch(cell -> cell.length() <= LONGEST_OTHER_UNIT || UNIT.matcher(cell).matches());
  }
}

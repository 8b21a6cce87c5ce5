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

  /** Returns whether the row between some names and some data gives their units. */
  static boolean areUnder(Row names, Row units, Row data, int width) {
    // Dashes alone could be missing values, unless the row also lacks the date that data has.
    boolean dashes =
        units.cells().stream().allMatch(cell -> cell.matches("-?"))
            && !Cell.isNumber(data.cell(0))
            && !Cell.isMissing(data.cell(0));
    return names.cells().size() >= Math.max(width, units.cells().size())
        && !names.hasNumber()
        && !units.hasNumber()
        && !units.isComment()
        && (dashes
            || units.cells().stream()
                .anyMatch(cell -> UNIT.matcher(cell).matches() && !Cell.isMissing(cell)))
        && units.cells().stream()
            .allMatch(cell -> cell.length() <= LONGEST_OTHER_UNIT || UNIT.matcher(cell).matches());
  }
}

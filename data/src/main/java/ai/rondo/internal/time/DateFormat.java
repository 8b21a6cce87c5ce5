package ai.rondo.internal.time;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One way to write dates. Any of them may be followed by a time of day and an offset from UTC. */
final class DateFormat {
  /** Which of three numbers comes first, in the formats that can be mistaken for each other. */
  enum Lead {
    DAY,
    MONTH,
    YEAR,
    CLEAR
  }

  /**
   * A cell as it was read.
   *
   * @param local the date and the time of day, which is midnight if the cell has none
   * @param offset the offset from UTC, if the cell has one
   */
  record Stamp(LocalDateTime local, @Nullable ZoneOffset offset) {}

  static final String DAYS = "uuuu-MM-dd";
  private static final String MONTHS = "uuuu-MM";
  private static final String QUARTERS = "uuuu-'Q'Q";

  /** A year of two digits lies between this many years ago and the hundred years after that. */
  private static final int YEARS_BACK = 90;

  private static final Pattern SEPARATORS = Pattern.compile("[-/.,\\h]+");
  private static final Pattern CLOCK =
      Pattern.compile(
          "(?i)(?<date>.+?)(?:T|,?\\h+)(?<hour>\\d\\d?):(?<minute>\\d\\d?)"
              + "(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?\\h?(?<half>[AP]M)?"
              + "\\h?(?<offset>Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?)?");

  /** Formats of bare digits are tried only in a column whose name suggests them. */
  static final List<DateFormat> ALL =
      List.of(
          new DateFormat("uuuu M d", DAYS, Lead.CLEAR, ".*"),
          new DateFormat("d M uuuu", DAYS, Lead.DAY, ".*"),
          new DateFormat("M d uuuu", DAYS, Lead.MONTH, ".*"),
          new DateFormat("d M yy", DAYS, Lead.DAY, ".*"),
          new DateFormat("M d yy", DAYS, Lead.MONTH, ".*"),
          new DateFormat("yy M d", DAYS, Lead.YEAR, ".*"),
          new DateFormat("[EEEE ][EEE ]d [MMMM][MMM] uuuu", DAYS, Lead.CLEAR, ".*"),
          new DateFormat("[EEEE ][EEE ][MMMM][MMM] d uuuu", DAYS, Lead.CLEAR, ".*"),
          new DateFormat("uuuu [MMMM][MMM] d", DAYS, Lead.CLEAR, ".*"),
          new DateFormat("d [MMMM][MMM] yy", DAYS, Lead.CLEAR, ".*"),
          new DateFormat("uuuu M", MONTHS, Lead.CLEAR, ".*", "\\d{4}[-/]\\d\\d?"),
          new DateFormat("uuuu'M'M", MONTHS, Lead.CLEAR, ".*"),
          new DateFormat("M uuuu", MONTHS, Lead.CLEAR, ".*", "\\d\\d?[-/]\\d{4}"),
          new DateFormat("[MMMM][MMM] uuuu", MONTHS, Lead.CLEAR, ".*"),
          new DateFormat("uuuu [MMMM][MMM]", MONTHS, Lead.CLEAR, ".*"),
          new DateFormat("MMM yy", MONTHS, Lead.CLEAR, ".*", "\\p{L}+-\\d\\d"),
          new DateFormat("uuuu[ ]'Q'Q", QUARTERS, Lead.CLEAR, ".*"),
          new DateFormat("'Q'Q uuuu", QUARTERS, Lead.CLEAR, ".*"),
          new DateFormat("uuuuMMdd", DAYS, Lead.CLEAR, "date|day|ds|datetime", "\\d{8}(\\D.*)?"),
          new DateFormat("uuuuMM", MONTHS, Lead.CLEAR, "date|month|period", "\\d{6}"),
          new DateFormat("uuuu", "uuuu", Lead.CLEAR, "date|year", "\\d{4}"));

  private final DateTimeFormatter parser;
  private final String shown;
  private final Lead lead;
  private final Pattern columnName;
  private final Pattern spelling;

  private DateFormat(String pattern, String shown, Lead lead, String columnName) {
    this(pattern, shown, lead, columnName, ".*");
  }

  private DateFormat(String pattern, String shown, Lead lead, String columnName, String spelling) {
    this.parser = parser(pattern, shown);
    this.shown = shown;
    this.lead = lead;
    this.columnName = Pattern.compile(columnName, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    this.spelling = Pattern.compile(spelling);
  }

  /** Returns the pattern in which such dates are printed. */
  String shown() {
    return shown;
  }

  Lead lead() {
    return lead;
  }

  boolean suits(String column) {
    return columnName.matcher(column).matches();
  }

  /** Reads a cell, if it is in this format and names a day that exists. */
  Optional<Stamp> read(String cell) {
    if (!spelling.matcher(cell).matches()) {
      return Optional.empty();
    }
    Matcher clock = CLOCK.matcher(cell);
    boolean timed = cell.indexOf(':') > 0 && clock.matches();
    try {
      LocalDate date =
          LocalDate.parse(
              SEPARATORS.matcher(timed ? clock.group("date") : cell).replaceAll(" "), parser);
      return Optional.of(timed ? stamp(date, clock) : new Stamp(date.atStartOfDay(), null));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  private static Stamp stamp(LocalDate date, Matcher clock) {
    int hour = Integer.parseInt(clock.group("hour"));
    if (clock.group("half") != null) {
      hour = hour % 12 + (clock.group("half").equalsIgnoreCase("PM") ? 12 : 0);
    }
    String second = clock.group("second");
    String fraction = clock.group("fraction");
    LocalTime time =
        LocalTime.of(
            hour == 24 ? 0 : hour,
            Integer.parseInt(clock.group("minute")),
            second == null ? 0 : Integer.parseInt(second),
            fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9)));
    String offset = clock.group("offset");
    return new Stamp(
        date.plusDays(hour / 24).atTime(time),
        offset == null ? null : ZoneOffset.of(offset.matches("\\p{L}+") ? "Z" : offset));
  }

  private static DateTimeFormatter parser(String pattern, String shown) {
    String[] aroundYear = pattern.split("yy", -1);
    DateTimeFormatterBuilder builder =
        new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(aroundYear[0]);
    if (aroundYear.length > 1) {
      builder
          .appendValueReduced(
              ChronoField.YEAR, 2, 2, LocalDate.now(ZoneOffset.UTC).minusYears(YEARS_BACK))
          .appendPattern(aroundYear[1]);
    }
    switch (shown) {
      case DAYS -> {}
      case MONTHS -> builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
      case QUARTERS -> builder.parseDefaulting(IsoFields.DAY_OF_QUARTER, 1);
      default -> builder.parseDefaulting(ChronoField.DAY_OF_YEAR, 1);
    }
    return builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
  }
}

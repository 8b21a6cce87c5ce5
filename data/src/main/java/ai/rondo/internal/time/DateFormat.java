package ai.rondo.internal.time;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One way to write dates. */
public final class DateFormat {
  /** What else could be meant by a cell in some format. */
  public enum Kind {
    /** Nothing else. */
    CLEAR(""),
    /** In these three, the same short numbers may be another date in another order. */
    DAY_FIRST("CsvOptions.withDayFirst(true)"),
    MONTH_FIRST("CsvOptions.withDayFirst(false)"),
    YEAR_FIRST("CsvOptions.withYearFirst"),
    /** A measurement, such as 2024 or 45352. */
    NUMBER("");

    /** The option that chooses this order. */
    final String option;

    Kind(String option) {
      this.option = option;
    }
  }

  /** A date and a time of day, which is midnight if the cell has none, and any offset from UTC. */
  record Stamp(LocalDateTime local, @Nullable ZoneOffset offset) {
    LocalDateTime on(ZoneOffset clock) {
      return offset == null
          ? local
          : local.atOffset(offset).withOffsetSameInstant(clock).toLocalDateTime();
    }
  }

  private static final String DAYS = "uuuu-MM-dd";
  private static final String WEEKS = "YYYY-'W'ww";
  private static final String MONTHS = "uuuu-MM";
  private static final String QUARTERS = "uuuu-'Q'Q";
  private static final String YEAR = "(1[6-9]|2[01])\\d\\d";
  private static final String SHORT = "\\d\\d?\\D+\\d\\d?\\D.*";
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

  private static final Pattern MEASURE = Pattern.compile("-?\\d{0,7}([.,]\\d*)?");
  private static final Pattern SEPARATORS = Pattern.compile("[-/.,\\h]+");
  private static final Pattern CLOCK =
      Pattern.compile(
          "(?i)(?<date>.+?)(?:T|,?\\h+)(?<hour>[01]?\\d|2[0-4]):(?<minute>[0-5]?\\d)"
              + "(?::(?<second>[0-5]\\d(?:[.,]\\d+)?))?\\h?(?<half>[AP]M)?"
              + "\\h?(?<offset>Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?)?");
  private static final Pattern COMPACT =
      Pattern.compile("((?:19|20)\\d{6})[T ]?((?:\\d\\d){1,3})(Z?)");

  /** Of the formats that read the same cell, the likelier comes first. */
  static final List<DateFormat> ALL =
      List.of(
          text("uuuu M d", DAYS, Kind.CLEAR, ".*"),
          text("d M [uuuu][yy]", DAYS, Kind.DAY_FIRST, SHORT),
          text("M d [uuuu][yy]", DAYS, Kind.MONTH_FIRST, SHORT),
          text("yy M d", DAYS, Kind.YEAR_FIRST, SHORT),
          text("[EEEE ][EEE ]d [MMMM][MMM] [uuuu][yy]", DAYS, Kind.CLEAR, ".*"),
          text("[EEEE ][EEE ][MMMM][MMM] d uuuu", DAYS, Kind.CLEAR, ".*"),
          text("uuuu [MMMM][MMM] d", DAYS, Kind.CLEAR, ".*"),
          text("uuuuMMdd", DAYS, Kind.CLEAR, YEAR + "\\d{4}(\\D.*)?"),
          text("YYYY[ ]'W'w", WEEKS, Kind.CLEAR, ".*"),
          text("'W'w YYYY", WEEKS, Kind.CLEAR, ".*"),
          text("uuuu[ ]['M']M", MONTHS, Kind.CLEAR, "\\d{4}[-/M]\\d\\d?"),
          text("M uuuu", MONTHS, Kind.CLEAR, "\\d\\d?[-/]\\d{4}"),
          text("[MMMM][MMM] [uuuu][yy]", MONTHS, Kind.CLEAR, "\\p{L}+(-\\d\\d|\\W+\\d{4})"),
          text("uuuu [MMMM][MMM]", MONTHS, Kind.CLEAR, ".*"),
          text("uuuu[ ]'Q'Q", QUARTERS, Kind.CLEAR, ".*"),
          text("'Q'Q uuuu", QUARTERS, Kind.CLEAR, ".*"),
          text("uuuu", "uuuu", Kind.NUMBER, YEAR),
          text("uuuuMM", MONTHS, Kind.NUMBER, YEAR + "\\d\\d"),
          text("YYYYww", WEEKS, Kind.NUMBER, YEAR + "\\d\\d"),
          text("yyMMdd", DAYS, Kind.NUMBER, "\\d{6}"),
          // Spreadsheets count days from 1899-12-30; these counts are the years from 1927 to 2064.
          count("[1-5]\\d{4}([.,]\\d+)?", DAYS, EPOCH.minusDays(25569), 86400, null),
          count("\\d{9,10}", DAYS, EPOCH, 1, ZoneOffset.UTC),
          count("\\d{12,13}", DAYS, EPOCH, 1e-3, ZoneOffset.UTC));

  /** Steps that are only numbered, as milliseconds of one day so that no weekend can show. */
  static final DateFormat COUNT = count("\\d{1,7}", "A", EPOCH, 1e-3, null);

  /** The pattern in which such dates are printed. */
  final String shown;

  final Kind kind;
  private final Function<String, Optional<Stamp>> reader;

  private DateFormat(String shown, Kind kind, Function<String, Optional<Stamp>> reader) {
    this.shown = shown;
    this.kind = kind;
    this.reader = reader;
  }

  /** Reads a cell, if it is in this format and names a day that exists. */
  Optional<Stamp> read(String cell) {
    try {
      return reader.apply(cell);
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  /** Returns whether a cell is spelled as a date, and so cannot be a measurement. */
  static boolean spellsDate(String cell) {
    return !MEASURE.matcher(cell).matches()
        && ALL.stream()
            .anyMatch(format -> format.kind != Kind.NUMBER && format.read(cell).isPresent());
  }

  boolean counts() {
    return shown.equals(COUNT.shown);
  }

  private static DateFormat count(
      String spelling,
      String shown,
      LocalDateTime zero,
      double seconds,
      @Nullable ZoneOffset offset) {
    Pattern digits = Pattern.compile(spelling);
    // A spreadsheet's fraction of a day is rounded, so it is taken to the nearest second.
    ChronoUnit unit = seconds < 1 ? ChronoUnit.MILLIS : ChronoUnit.SECONDS;
    return new DateFormat(
        shown,
        Kind.NUMBER,
        cell ->
            Optional.of(cell)
                .filter(digits.asMatchPredicate())
                .map(text -> Math.round(decimal(text) * Math.max(seconds, 1)))
                .map(units -> new Stamp(zero.plus(units, unit), offset)));
  }

  /** A date that may be followed by a time of day and an offset from UTC. */
  private static DateFormat text(String pattern, String shown, Kind kind, String spelling) {
    DateTimeFormatter parser = parser(pattern, shown);
    Pattern spelled = Pattern.compile(spelling);
    return new DateFormat(
        shown,
        kind,
        cell ->
            Optional.of(expanded(cell))
                .filter(spelled.asMatchPredicate())
                .map(text -> stamp(text, parser)));
  }

  /** Spells 2024030114 as 20240301 14:00:00. */
  private static String expanded(String cell) {
    Matcher parts = COMPACT.matcher(cell);
    return parts.matches()
        ? (parts.group(2) + "0000").replaceFirst("(..)(..)(..).*", parts.group(1) + " $1:$2:$3")
            + parts.group(3)
        : cell;
  }

  private static Stamp stamp(String cell, DateTimeFormatter parser) {
    Matcher clock = CLOCK.matcher(cell);
    boolean timed = cell.indexOf(':') > 0 && clock.matches();
    String day = SEPARATORS.matcher(timed ? clock.group("date") : cell).replaceAll(" ");
    LocalDateTime date = LocalDate.parse(day.strip(), parser).atStartOfDay();
    if (!timed) {
      return new Stamp(date, null);
    }
    int hour = Integer.parseInt(clock.group("hour"));
    if (clock.group("half") != null) {
      hour = hour % 12 + (clock.group("half").equalsIgnoreCase("PM") ? 12 : 0);
    }
    String second = clock.group("second");
    String offset = clock.group("offset");
    return new Stamp(
        date.plusMinutes(60L * hour + Integer.parseInt(clock.group("minute")))
            .plusNanos(second == null ? 0 : Math.round(1e9 * decimal(second))),
        offset == null ? null : ZoneOffset.of(offset.matches("\\p{L}+") ? "Z" : offset));
  }

  private static double decimal(String text) {
    return Double.parseDouble(text.replace(',', '.'));
  }

  /**
   * Starts on a pattern whose weeks are ISO's in any locale, and whose year of two digits lies
   * within the last 90 years or the next 10.
   */
  static DateTimeFormatterBuilder builder(String pattern) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    LocalDate earliest = LocalDate.now(ZoneOffset.UTC).minusYears(90);
    for (String part : pattern.split("(?<=yy|YYYY)|(?=yy|YYYY|(?<!w)w)|(?<=w)(?!w)", -1)) {
      switch (part) {
        case "yy" -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, earliest);
        case "YYYY" -> builder.appendValue(IsoFields.WEEK_BASED_YEAR, 4);
        case "ww" -> builder.appendValue(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2);
        case "w" -> builder.appendValue(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
        default -> builder.appendPattern(part);
      }
    }
    return builder;
  }

  private static DateTimeFormatter parser(String pattern, String shown) {
    DateTimeFormatterBuilder builder = builder(pattern);
    switch (shown) {
      case DAYS -> {}
      case WEEKS -> builder.parseDefaulting(ChronoField.DAY_OF_WEEK, 1);
      case MONTHS -> builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
      case QUARTERS -> builder.parseDefaulting(IsoFields.DAY_OF_QUARTER, 1);
      default -> builder.parseDefaulting(ChronoField.DAY_OF_YEAR, 1);
    }
    return builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
  }
}

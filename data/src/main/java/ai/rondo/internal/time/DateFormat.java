package ai.rondo.internal.time;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One way to write dates.
 *
 * @param shown the pattern in which such dates are printed
 * @param reader gives a cell's date, whose zone is a {@link ZoneOffset} only if the cell has one
 */
public record DateFormat(
    Kind kind, Pattern spelling, String shown, Function<String, ZonedDateTime> reader) {
  /** What else a cell could be: nothing, a date in another order, or a measurement. */
  public enum Kind {
    CLEAR,
    DAY_FIRST,
    MONTH_FIRST,
    YEAR_FIRST,
    NUMBER
  }

  private static final String DAYS = "uuuu-MM-dd";
  private static final String WEEKS = "YYYY-'W'ww";
  private static final String MONTHS = "uuuu-MM";
  private static final String QUARTERS = "uuuu-'Q'Q";
  private static final String YEAR = "(1[6-9]|2[01])\\d\\d";
  private static final String SHORT = "\\d\\d?\\D+\\d\\d?\\D.*";
  private static final String WORDS = ".*\\p{L}.*";
  private static final ZoneId LOCAL = ZoneId.of("UTC");
  private static final Pattern SEPARATORS = Pattern.compile("[-/.,\\h]+");
  private static final Pattern TIMED =
      Pattern.compile("(.+?)(?:T|,?\\h+)(\\d\\d?:.*)|(\\d{8})[T ]?(\\d{2,6}Z?)");
  private static final DateTimeFormatter CLOCK =
      new DateTimeFormatterBuilder()
          .appendPattern("[h:m[:s]a][H:m[:s]][HH[mm[ss]]]")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .appendPattern("[XXX][X][O]['UTC']")
          .toFormatter(Locale.ENGLISH);

  /** Of the formats that read the same cell, the likelier comes first. */
  static final List<DateFormat> ALL =
      List.of(
          text(Kind.CLEAR, "\\d{4}\\D\\d\\d?\\D.*", "uuuu M d", DAYS),
          text(Kind.DAY_FIRST, SHORT, "d M [uuuu][uu]", DAYS),
          text(Kind.MONTH_FIRST, SHORT, "M d [uuuu][uu]", DAYS),
          text(Kind.YEAR_FIRST, SHORT, "uu M d", DAYS),
          text(Kind.CLEAR, WORDS, "[EEEE ][EEE ]d [MMMM][MMM] [uuuu][uu]", DAYS),
          text(Kind.CLEAR, WORDS, "[EEEE ][EEE ][[MMMM][MMM] d uuuu][uuuu [MMMM][MMM] d]", DAYS),
          text(Kind.CLEAR, YEAR + "\\d{4}(\\D.*)?|(19|20)\\d{8,12}", "uuuuMMdd", DAYS),
          text(Kind.CLEAR, WORDS, "[YYYY[ ]'W'w]['W'w YYYY]", WEEKS),
          text(
              Kind.CLEAR,
              "\\d{4}[-/M]\\d\\d?|\\d\\d?[-/]\\d{4}",
              "[uuuu[ ]['M']M][M uuuu]",
              MONTHS),
          text(Kind.CLEAR, "\\p{L}+(-\\d\\d|\\W+\\d{4})", "[MMMM][MMM] [uuuu][uu]", MONTHS),
          text(Kind.CLEAR, WORDS, "uuuu [MMMM][MMM]", MONTHS),
          text(Kind.CLEAR, WORDS, "[uuuu[ ]'Q'Q]['Q'Q uuuu]", QUARTERS),
          text(Kind.NUMBER, YEAR, "uuuu", "uuuu"),
          text(Kind.NUMBER, YEAR + "\\d\\d", "uuuuMM", MONTHS),
          text(Kind.NUMBER, YEAR + "\\d\\d", "YYYYww", WEEKS),
          text(Kind.NUMBER, "\\d{6}", "uuMMdd", DAYS),
          // Spreadsheets count days from 1899-12-30; these counts are the years from 1927 to 2064.
          count(
              "[1-5]\\d{4}([.,]\\d+)?",
              DAYS, LOCAL, days -> 1000 * Math.round((days - 25569) * 86400)),
          count("\\d{9,10}", DAYS, ZoneOffset.UTC, seconds -> 1000 * seconds.longValue()),
          count("\\d{12,13}", DAYS, ZoneOffset.UTC, Double::longValue));

  /** Steps that are only numbered, as the milliseconds of one day. */
  static final DateFormat COUNT = count("\\d{1,7}", "A", LOCAL, Double::longValue);

  /** Reads a cell, if it is in this format and names a day that exists. */
  Optional<ZonedDateTime> read(String cell) {
    try {
      return Optional.of(cell).filter(spelling.asMatchPredicate()).map(reader);
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  private static DateFormat count(
      String digits, String shown, ZoneId zone, Function<Double, Long> millis) {
    ZonedDateTime epoch = LocalDate.EPOCH.atStartOfDay(zone);
    Function<String, Long> count = millis.compose(cell -> Double.valueOf(cell.replace(',', '.')));
    return new DateFormat(
        Kind.NUMBER,
        Pattern.compile(digits),
        shown,
        cell -> epoch.plus(count.apply(cell), ChronoUnit.MILLIS));
  }

  private static DateFormat text(Kind kind, String spelling, String pattern, String shown) {
    DateTimeFormatterBuilder builder =
        new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
    switch (shown) {
      case DAYS -> {}
      case WEEKS -> builder.parseDefaulting(ChronoField.DAY_OF_WEEK, 1);
      case MONTHS -> builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
      case QUARTERS -> builder.parseDefaulting(IsoFields.DAY_OF_QUARTER, 1);
      default -> builder.parseDefaulting(ChronoField.DAY_OF_YEAR, 1);
    }
    // Britain numbers its weeks as ISO does.
    DateTimeFormatter parser =
        builder
            .toFormatter(shown.equals(WEEKS) ? Locale.UK : Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);
    return new DateFormat(kind, Pattern.compile(spelling), shown, cell -> parse(cell, parser));
  }

  /** Reads a date, and any time and offset after it. A short year lies at most 10 years ahead. */
  private static ZonedDateTime parse(String cell, DateTimeFormatter parser) {
    Matcher timed = TIMED.matcher(cell);
    String day =
        SEPARATORS.matcher(timed.matches() ? timed.replaceFirst("$1$3") : cell).replaceAll(" ");
    LocalDate date = LocalDate.parse(day.strip(), parser);
    boolean past =
        date.getYear() > LocalDate.now(LOCAL).getYear() + 10
            && !day.matches("\\d{4}(\\d{4}|\\D.*)?|.*\\D\\d{4}|(19|20)\\d{4}");
    String time = timed.matches() ? timed.replaceFirst("$2$4").replaceAll("\\h", "") : "0:0";
    TemporalAccessor clock = CLOCK.parse(time.toUpperCase(Locale.ROOT).replace(',', '.'));
    return date.minusYears(past ? 100 : 0)
        .plus(clock.query(DateTimeFormatter.parsedExcessDays()))
        .atTime(LocalTime.from(clock))
        .atZone(Objects.requireNonNullElse(clock.query(TemporalQueries.offset()), LOCAL));
  }
}

package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.DecimalMark;
import ai.rondo.internal.csv.Hints;
import ai.rondo.internal.time.DateFormat.Kind;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What the caller says about a CSV file; the rest is worked out from the file. The options are
 * immutable: each {@code with} method returns a copy.
 *
 * @since 0.2.0
 */
public final class CsvOptions {
  /** Where notes go unless the caller takes them. */
  static final Consumer<String> LOG =
      note -> System.getLogger("ai.rondo.data").log(System.Logger.Level.INFO, note);

  List<String> columns = List.of();
  Hints hints = new Hints(Optional.empty(), Optional.empty(), Optional.empty());
  boolean readsDates = true;
  Optional<String> dateColumn = Optional.empty();
  Optional<Kind> dateOrder = Optional.empty();
  Optional<String> seriesColumn = Optional.empty();
  boolean separates = true;
  List<String> targets = List.of();
  Optional<Missing> missing = Optional.empty();
  Consumer<String> notes = LOG;

  private CsvOptions() {}

  /** Returns options that read every column of numbers, refuse missing values and log notes. */
  public static CsvOptions defaults() {
    return new CsvOptions();
  }

  /** Reads these columns, in this order. Each is a name, or a number from 1. */
  public CsvOptions withColumns(List<String> names) {
    return copy(options -> options.columns = List.copyOf(names));
  }

  /** Says what separates the cells. */
  public CsvOptions withDelimiter(char delimiter) {
    return withHints(new Hints(Optional.of(delimiter), hints.decimalMark(), hints.header()));
  }

  /** Says whether {@code '.'} or {@code ','} precedes a number's fraction. */
  public CsvOptions withDecimalMark(char mark) {
    if (mark != '.' && mark != ',') {
      throw new InvalidDataException("the decimal mark is '" + mark + "', expected '.' or ','");
    }
    Optional<DecimalMark> chosen = Optional.of(mark == '.' ? DecimalMark.POINT : DecimalMark.COMMA);
    return withHints(new Hints(hints.delimiter(), chosen, hints.header()));
  }

  /** Says whether a row of names precedes the data. */
  public CsvOptions withHeader(boolean present) {
    return withHints(new Hints(hints.delimiter(), hints.decimalMark(), Optional.of(present)));
  }

  /** Names the column of dates, or the columns of their parts, such as {@code "year,month"}. */
  public CsvOptions withDateColumn(String name) {
    return copy(
        options -> {
          options.readsDates = true;
          options.dateColumn = Optional.of(name);
        });
  }

  /** Ignores any dates, and takes the file's order for the order in time. */
  public CsvOptions withoutDates() {
    return copy(options -> options.readsDates = false);
  }

  /** Says whether 01/02/2024 is the first of February, or else the second of January. */
  public CsvOptions withDayFirst(boolean first) {
    return copy(
        options -> options.dateOrder = Optional.of(first ? Kind.DAY_FIRST : Kind.MONTH_FIRST));
  }

  /**
   * Says that 24.01.02 is the second of January 2024.
   *
   * @since 0.3.0
   */
  public CsvOptions withYearFirst() {
    return copy(options -> options.dateOrder = Optional.of(Kind.YEAR_FIRST));
  }

  /** Names the column that tells several series apart, such as a shop's name. */
  public CsvOptions withSeriesColumn(String name) {
    return copy(options -> options.seriesColumn = Optional.of(name));
  }

  /**
   * Says that all rows are one series, whatever labels they have.
   *
   * @since 0.3.0
   */
  public CsvOptions withOneSeries() {
    return copy(options -> options.separates = false);
  }

  /**
   * Names the columns to forecast. Last rows without a value in them are the future, and are no
   * part of a series. By default they are all columns but flags and parts of the date.
   *
   * @since 0.3.0
   */
  public CsvOptions withTargets(List<String> names) {
    return copy(options -> options.targets = List.copyOf(names));
  }

  /**
   * Says what becomes of missing values. By default an empty cell is refused, and a date that a
   * series lacks is filled.
   */
  public CsvOptions withMissing(Missing policy) {
    return copy(options -> options.missing = Optional.of(policy));
  }

  /** Sets who is told of all that is left out, filled, reordered or doubtful. */
  public CsvOptions withNotes(Consumer<String> listener) {
    return copy(options -> options.notes = Objects.requireNonNull(listener));
  }

  Missing forEmptyCells() {
    return missing.orElse(Missing.REFUSE);
  }

  private CsvOptions withHints(Hints changed) {
    return copy(options -> options.hints = changed);
  }

  private CsvOptions copy(Consumer<CsvOptions> change) {
    CsvOptions copy = new CsvOptions();
    copy.columns = columns;
    copy.hints = hints;
    copy.readsDates = readsDates;
    copy.dateColumn = dateColumn;
    copy.dateOrder = dateOrder;
    copy.separates = separates;
    copy.targets = targets;
    copy.seriesColumn = seriesColumn;
    copy.missing = missing;
    copy.notes = notes;
    change.accept(copy);
    return copy;
  }
}

package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Columns;
import ai.rondo.internal.csv.Layout;
import ai.rondo.internal.time.DateReading;
import ai.rondo.internal.time.Dates;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The columns that say which series and which date each row of a table belongs to. */
final class RowKeys {
  private static final Pattern SERIES_NAME =
      Pattern.compile("(?i)((unique|series|item).?)?id|series");

  private static final Pattern PART_NAME =
      Pattern.compile(
          "(?i)(year|yr|season|quarter|month|mnth|week|day|hour|hr|minute)(.?(of.*|day))?");

  private static final List<TemporalField> PARTS =
      List.of(
          ChronoField.YEAR,
          IsoFields.QUARTER_OF_YEAR,
          ChronoField.MONTH_OF_YEAR,
          IsoFields.WEEK_OF_WEEK_BASED_YEAR,
          ChronoField.DAY_OF_YEAR,
          ChronoField.DAY_OF_MONTH,
          ChronoField.DAY_OF_WEEK,
          ChronoField.HOUR_OF_DAY,
          ChronoField.MINUTE_OF_HOUR);

  private final Layout layout;
  private final CsvOptions options;
  final Optional<Integer> seriesColumn;
  private final List<String> names;
  private final List<DateReading> readings;

  RowKeys(Layout layout, CsvOptions options) {
    this.layout = layout;
    this.options = options;
    seriesColumn =
        options
            .seriesColumn
            .map(name -> Columns.find(layout.names(), name))
            .or(
                () ->
                    columns()
                        .filter(i -> options.separates && isId(i) && hasLabels(i))
                        .boxed()
                        .findFirst());
    names = seriesColumn.map(layout::cells).orElse(Collections.nCopies(layout.data().size(), ""));
    readings =
        options.readsDates
            ? DateReading.all(layout, dateColumns(layout, options), options.dateOrder, names)
            : List.of();
  }

  /** Returns the column of dates that the options name, or the columns of "year,month". */
  static List<Integer> dateColumns(Layout layout, CsvOptions options) {
    return options.dateColumn.stream()
        .flatMap(
            all -> layout.names().contains(all) ? Stream.of(all) : Stream.of(all.split(",", -1)))
        .map(name -> Columns.find(layout.names(), name.strip()))
        .toList();
  }

  /** Returns the rows of each series, by its name. */
  Map<String, List<Integer>> series() {
    Map<String, List<Integer>> groups = new LinkedHashMap<>();
    for (int row = 0; row < names.size(); row++) {
      if (seriesColumn.isPresent() && names.get(row).isEmpty()) {
        int key = seriesColumn.get();
        throw layout
            .data()
            .get(row)
            .problem(key, layout.names().get(key), "the cell is empty, expected a series");
      }
      groups.computeIfAbsent(names.get(row), absent -> new ArrayList<>()).add(row);
    }
    return groups;
  }

  /** Returns the dates, if there are any. See {@link DateReading#dates}. */
  Optional<Dates> dates(boolean onlyOrder) {
    return readings.stream().findFirst().map(reading -> reading.dates(onlyOrder));
  }

  /** Returns whether a column is one that the series or the dates are taken from. */
  boolean uses(int column) {
    return seriesColumn.equals(Optional.of(column))
        || (!readings.isEmpty() && readings.get(0).columns().contains(column));
  }

  /** Returns whether a column tells where or when, and so measures nothing. */
  boolean isKey(int column) {
    return uses(column)
        || isId(column)
        || readings.stream().anyMatch(other -> other.isSure() && other.columns().get(0) == column)
        || (!readings.isEmpty()
            && (PART_NAME.matcher(layout.names().get(column)).matches() || numbersAPart(column)));
  }

  /**
   * Refuses labels that may part several series, where nothing else would show it.
   *
   * @param unused the columns that are not read
   * @param expected the series column of the model, if the file lacks it
   */
  void refuseUnseparated(List<Integer> unused, Optional<String> expected) {
    for (int column : seriesColumn.isEmpty() && options.separates ? unused : List.<Integer>of()) {
      if (hasLabels(column)
          && (expected.isPresent()
              ? !isKey(column) && (readings.isEmpty() || comesInBlocks(column))
              : readings.isEmpty() && options.readsDates && comesInBlocks(column))) {
        throw new InvalidDataException(
            expected
                    .map(name -> "the model's series column \"" + name + "\" is absent, and ")
                    .orElse("")
                + "column \"%s\" may part several series; %s"
                    .formatted(layout.title(column), waysOut(layout.title(column)))
                + "CsvOptions.withOneSeries joins them");
      }
    }
  }

  /** Says how to go on when some rows of one series have the same date. */
  String forRepeats(Dates dates) {
    ToLongFunction<Integer> apart = column -> Layout.pairs(layout.cells(column), dates.values());
    long least = Math.max(Set.copyOf(dates.values()).size(), names.size() * 9L / 10);
    return columns()
            .boxed()
            .filter(i -> seriesColumn.isEmpty() && hasLabels(i) && apart.applyAsLong(i) > least)
            .min(Comparator.comparingInt(i -> Set.copyOf(layout.cells(i)).size()))
            .map(column -> waysOut(layout.title(column)))
            .orElse("delete one of the rows, or ")
        + "CsvOptions.withoutDates takes the rows as they stand";
  }

  private static String waysOut(String column) {
    return "CsvOptions.withSeriesColumn(" + column + ") separates the series for a forecast, and ";
  }

  private IntStream columns() {
    return IntStream.range(0, layout.names().size());
  }

  private boolean isId(int column) {
    return SERIES_NAME.matcher(layout.names().get(column)).matches();
  }

  /** Returns whether a column has several values, and on average each at least twice. */
  private boolean hasLabels(int column) {
    int labels = Set.copyOf(layout.cells(column)).size();
    return labels > 1 && labels <= layout.data().size() / 2;
  }

  private boolean comesInBlocks(int column) {
    List<String> cells = layout.cells(column);
    long changes =
        IntStream.range(1, cells.size())
            .filter(i -> !cells.get(i).equals(cells.get(i - 1)))
            .count();
    return !cells.contains("") && changes + 1 == Set.copyOf(cells).size();
  }

  /** Returns whether a column counts a part of the date, such as the weekday, from any start. */
  private boolean numbersAPart(int column) {
    List<String> cells = layout.cells(column);
    if (!hasLabels(column)
        || !cells.stream().allMatch(Pattern.compile("\\d{1,4}").asMatchPredicate())) {
      return false;
    }
    IntSummaryStatistics range =
        cells.stream().distinct().mapToInt(Integer::parseInt).summaryStatistics();
    if (range.getCount() != range.getMax() - range.getMin() + 1) {
      return false;
    }
    List<LocalDateTime> dates = readings.get(0).dates(true).values();
    // Each value of the part has one number, and each number one value.
    return PARTS.stream()
        .map(part -> dates.stream().map(date -> date.get(part)).toList())
        .anyMatch(
            part ->
                Set.copyOf(part).size() == range.getCount()
                    && Layout.pairs(part, cells) == range.getCount());
  }
}

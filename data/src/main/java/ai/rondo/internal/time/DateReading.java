package ai.rondo.internal.time;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Layout;
import ai.rondo.internal.time.DateFormat.Kind;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The dates of a table. One rule decides which columns hold them and in which format: the right
 * reading gives a regular calendar.
 */
public final class DateReading {
  /** The least {@link Calendar#regularity} of dates that make a calendar. */
  private static final double REGULAR = 0.8;

  private static final String DATE_NAME =
      "(?iu)date(.?time)?|timestamp|[dt]s|year|jahr|ann[ée]e|año";
  private static final String STEP_NAME = "(?i)ds|t|(time.?)?step|time.?idx";
  private static final String ID_NAME = "(?i)(.*[\\W_])?(id|n[or]\\.?|row|index)";

  private final Layout layout;
  private final DateColumn column;
  private final List<Dates> readings = new ArrayList<>();

  /** Whether most cells are spelled as dates. Any others are then mistakes, to be reported. */
  private final boolean spelled;

  /** The most cells from the top that one format reads. */
  private int furthest;

  private DateReading(Layout layout, DateColumn column, Optional<Kind> order, boolean named) {
    this.layout = layout;
    this.column = column;
    List<String> some = column.cells().stream().limit(100).toList();
    spelled = 2 * some.stream().filter(DateReading::spellsDate).count() > some.size();
    // Nobody who parts a date with points puts the month first.
    boolean dotted = some.get(0).matches("\\d\\d?\\.\\d\\d?\\..*");
    for (DateFormat format : DateFormat.ALL) {
      Kind kind = format.kind();
      boolean ordered = order.map(kind::equals).orElse(!dotted || kind != Kind.MONTH_FIRST);
      if (kind == Kind.NUMBER ? !spelled : kind == Kind.CLEAR || ordered) {
        read(format);
      }
    }
    if (readings.isEmpty() && (named || column.name().matches(STEP_NAME))) {
      read(DateFormat.COUNT);
    }
  }

  /**
   * Returns the readings of all columns that hold dates. The table's own dates come first: those
   * that tell the most rows apart, and of those the most regular.
   *
   * @param given the column of dates or the columns of their parts, if the user has named them
   * @param order the order of 01/02/03, if the user has given it
   * @param series each row's series
   */
  public static List<DateReading> all(
      Layout layout, List<Integer> given, Optional<Kind> order, List<String> series) {
    boolean named = !given.isEmpty();
    List<DateReading> found = new ArrayList<>();
    for (int i = 0; i < layout.names().size() && layout.names().size() > 1; i++) {
      // A year must pass for one by itself before a month is joined to it.
      DateColumn.startingAt(layout, i, given)
          .filter(column -> !named || column.columns().get(0).equals(given.get(0)))
          .map(column -> new DateReading(layout, column, order, named))
          .takeWhile(one -> named || one.columns().size() > 1 || one.holdsDates())
          .filter(one -> one.columns().size() == 1 || one.spelled)
          .forEach(found::add);
    }
    found.sort(
        Comparator.comparing(DateReading::isSure)
            .thenComparingLong(one -> Layout.pairs(series, one.column.cells()))
            .thenComparingDouble(DateReading::regularity)
            .thenComparing(one -> one.column.name().matches(DATE_NAME))
            .reversed());
    return found;
  }

  /** Returns whether the spelling of the cells, or their name, shows that they are dates. */
  public boolean isSure() {
    return spelled || (!readings.isEmpty() && column.name().matches(DATE_NAME));
  }

  /** Returns the columns that hold the dates or a part of them. */
  public List<Integer> columns() {
    return column.columns();
  }

  /**
   * Returns the dates in the only format that makes a calendar of them.
   *
   * @param onlyOrder whether any reading will do that puts the rows in the right order
   * @throws InvalidDataException if a cell is no date, or the format stays in doubt
   */
  public Dates dates(boolean onlyOrder) {
    if (readings.isEmpty()) {
      String expected = furthest == 0 ? "such as 2024-03-01" : "like those above it";
      throw problem(
          furthest,
          "is no date "
              + expected
              + "; CsvOptions.withDateColumn names another column, and CsvOptions.withoutDates"
              + " takes the rows in the file's order");
    }
    List<Dates> left = new ArrayList<>(readings);
    if (left.size() > 1 && regularity() >= REGULAR) {
      left.removeIf(dates -> Calendar.regularity(dates.values()) < REGULAR);
      // Of several calendars, a sorted file follows the right one with far fewer turns.
      long fewest = left.stream().mapToLong(DateReading::turns).min().orElseThrow();
      left.removeIf(dates -> turns(dates) > 2 * fewest);
    }
    Dates first = left.get(0);
    if (left.size() == 1
        || !spelled
        || (onlyOrder
            && left.stream()
                .allMatch(one -> turns(one) == 0 && moves(one, 1) == moves(first, 1)))) {
      return first;
    }
    int row = 0;
    while (first.values().get(row).equals(left.get(1).values().get(row))) {
      row++;
    }
    throw problem(
        row,
        "may be "
            + first.text(row)
            + " or "
            + left.get(1).text(row)
            + "; say which with CsvOptions.withDayFirst(true), CsvOptions.withDayFirst(false) or"
            + " CsvOptions.withYearFirst");
  }

  private void read(DateFormat format) {
    Map<String, Optional<ZonedDateTime>> known = new HashMap<>();
    List<ZonedDateTime> read =
        column.cells().stream()
            .map(cell -> known.computeIfAbsent(cell, format::read))
            .takeWhile(Optional::isPresent)
            .map(Optional::get)
            .toList();
    furthest = Math.max(furthest, read.size());
    if (read.size() == column.cells().size()) {
      Dates dates = Dates.of(column, read, format);
      if (readings.stream().noneMatch(other -> other.values().equals(dates.values()))) {
        readings.add(dates);
      }
    }
  }

  private static boolean spellsDate(String cell) {
    return DateFormat.ALL.stream()
        .anyMatch(f -> f.kind() != Kind.NUMBER && f.read(cell).isPresent());
  }

  private boolean holdsDates() {
    return isSure()
        || column.name().equalsIgnoreCase("date")
        || (!column.name().matches(ID_NAME) && readings.stream().anyMatch(DateReading::runs));
  }

  private double regularity() {
    return readings.stream().mapToDouble(one -> Calendar.regularity(one.values())).max().orElse(-1);
  }

  /** Returns whether numbers move as dates do, unlike a sum that grows by 100 in every row. */
  private static boolean runs(Dates dates) {
    List<LocalDateTime> distinct = dates.values().stream().distinct().sorted().toList();
    return distinct.size() > 2
        && 8 * turns(dates) < dates.values().size()
        && Calendar.regularity(distinct) >= REGULAR
        && Calendar.of(distinct).orElseThrow().step().isUsual();
  }

  /** Counts the rows that move against the file's direction in time, as each new series does. */
  private static long turns(Dates dates) {
    return Math.min(moves(dates, 1), moves(dates, -1));
  }

  private static long moves(Dates dates, int direction) {
    List<LocalDateTime> all = dates.values();
    return IntStream.range(1, all.size())
        .filter(i -> direction * all.get(i).compareTo(all.get(i - 1)) > 0)
        .count();
  }

  private InvalidDataException problem(int row, String problem) {
    String text = "\"" + column.cells().get(row) + "\" " + problem;
    return layout.data().get(row).problem(columns().get(0), column.name(), text);
  }
}

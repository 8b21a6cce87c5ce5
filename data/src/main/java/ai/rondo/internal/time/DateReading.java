package ai.rondo.internal.time;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Layout;
import ai.rondo.internal.time.DateFormat.Kind;
import ai.rondo.internal.time.DateFormat.Stamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The dates of a table. One rule decides which columns hold them and in which format: the right
 * reading gives a regular calendar.
 */
public final class DateReading {
  /** The least {@link Calendar#regularity} of dates that make a calendar. */
  private static final double REGULAR = 0.8;

  private static final Pattern DATE_NAME =
      Pattern.compile("(?iu)date(.?time)?|timestamp|ds|ts|unix.?time|year|jahr|ann[ée]e|año");
  private static final Pattern STEP_NAME = Pattern.compile("(?i)ds|t|(time.?)?step|time.?idx");
  private static final Pattern ID_NAME = Pattern.compile("(?i)(.*[\\W_])?(id|n[or]\\.?|row|index)");

  /** How sure it is that a column holds dates. */
  private enum Trust {
    NONE,
    /** Its numbers move as dates do, or it has no more of a date than the name. */
    LIKELY,
    /** Its spelling says so, or its name and its numbers do. */
    SURE
  }

  private final Layout layout;
  private final DateColumn column;

  /** Whether most cells are spelled as dates. Any others are then mistakes, to be reported. */
  private final boolean spelled;

  /** The different readings of all cells, and the kind of format of each. */
  private final List<Dates> readings = new ArrayList<>();

  private final List<Kind> kinds = new ArrayList<>();
  private final Trust trust;

  /** The most cells from the top that one format reads. */
  private int furthest;

  private DateReading(Layout layout, DateColumn column, Optional<Kind> order, boolean named) {
    this.layout = layout;
    this.column = column;
    List<String> some = column.cells().stream().limit(100).toList();
    spelled = 2 * some.stream().filter(DateFormat::spellsDate).count() > some.size();
    // Nobody who parts a date with points puts the month first.
    boolean dotted = some.get(0).matches("\\d\\d?\\.\\d\\d?\\..*");
    for (DateFormat format : DateFormat.ALL) {
      if (switch (format.kind) {
        case CLEAR -> readings.isEmpty();
        case NUMBER -> !spelled;
        default ->
            order.map(format.kind::equals).orElse(!dotted || format.kind != Kind.MONTH_FIRST);
      }) {
        read(format);
      }
    }
    if (readings.isEmpty() && (named || STEP_NAME.matcher(column.name()).matches())) {
      read(DateFormat.COUNT);
    }
    trust = named ? Trust.SURE : trust();
  }

  /**
   * Returns the readings of all columns that hold dates. The table's own dates come first: those
   * that tell the most rows apart, and of those the most regular.
   *
   * @param name the column of dates, if the user has named it
   * @param order the order of 01/02/03, if the user has given it
   * @param series each row's series
   */
  public static List<DateReading> all(
      Layout layout, Optional<String> name, Optional<Kind> order, List<String> series) {
    List<DateReading> found = new ArrayList<>();
    if (name.isPresent()) {
      DateColumn.named(layout, name.get())
          .forEach(column -> found.add(new DateReading(layout, column, order, true)));
    }
    int width = name.isPresent() || layout.names().size() == 1 ? 0 : layout.names().size();
    for (int i = 0; i < width; i++) {
      // A year must pass for one by itself before a month is joined to it.
      DateColumn.startingAt(layout, i)
          .map(column -> new DateReading(layout, column, order, false))
          .takeWhile(reading -> reading.columns().size() > 1 || reading.trust != Trust.NONE)
          .filter(reading -> reading.trust != Trust.NONE)
          .forEach(found::add);
    }
    Map<DateReading, double[]> ranks = new HashMap<>();
    found.sort(
        Comparator.comparing(
            reading -> ranks.computeIfAbsent(reading, one -> one.rank(series)),
            (a, b) -> Arrays.compare(b, a)));
    return found;
  }

  /** Returns whether the first of the columns holds dates beyond doubt. */
  public boolean isSure() {
    return trust == Trust.SURE;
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
  public Dates dates(boolean onlyOrder, Consumer<String> notes) {
    if (readings.isEmpty()) {
      throw problem(
          furthest,
          "found \"%s\", expected a date %s; CsvOptions.withDateColumn names another column, and CsvOptions.withoutDates takes the rows in the file's order"
              .formatted(
                  column.cells().get(furthest),
                  furthest == 0 ? "such as 2024-03-01" : "like those above it"));
    }
    if (readings.size() == 1) {
      return readings.get(0);
    }
    List<Dates> regular = readings.stream().filter(DateReading::isRegular).toList();
    // Of several calendars, a sorted file follows the right one with far fewer turns.
    int fewest = regular.stream().mapToInt(DateReading::turns).min().orElse(0);
    List<Dates> left =
        regular.isEmpty()
            ? readings
            : regular.stream().filter(dates -> turns(dates) <= 2 * fewest).toList();
    Dates first = left.get(0);
    if (!spelled || (onlyOrder && left.stream().map(DateReading::order).distinct().count() == 1)) {
      return first;
    }
    Dates other =
        left.size() > 1 ? left.get(1) : readings.get(readings.indexOf(first) == 0 ? 1 : 0);
    int row = 0;
    while (first.values().get(row).equals(other.values().get(row))) {
      row++;
    }
    String cell = "\"" + column.cells().get(row) + "\"";
    if (left.size() > 1) {
      throw problem(
          row,
          "%s may be %s or %s; say which with %s or %s"
              .formatted(cell, first.text(row), other.text(row), option(first), option(other)));
    }
    notes.accept(cell + " is read as " + first.text(row) + ", which alone makes a calendar");
    return first;
  }

  private String option(Dates reading) {
    return kinds.get(readings.indexOf(reading)).option;
  }

  private void read(DateFormat format) {
    Map<String, Optional<Stamp>> known = new HashMap<>();
    List<Stamp> stamps =
        column.cells().stream()
            .map(cell -> known.computeIfAbsent(cell, format::read))
            .takeWhile(Optional::isPresent)
            .map(Optional::get)
            .toList();
    furthest = Math.max(furthest, stamps.size());
    if (stamps.size() == column.cells().size()) {
      Dates dates = Dates.of(column.name(), stamps, format);
      if (readings.stream().noneMatch(other -> other.values().equals(dates.values()))) {
        readings.add(dates);
        kinds.add(format.kind);
      }
    }
  }

  private Trust trust() {
    String name = layout.names().get(columns().get(0));
    if (spelled || (!readings.isEmpty() && DATE_NAME.matcher(name).matches())) {
      return Trust.SURE;
    }
    boolean runs =
        !ID_NAME.matcher(name).matches() && readings.stream().anyMatch(DateReading::runs);
    return runs || name.equalsIgnoreCase("date") ? Trust.LIKELY : Trust.NONE;
  }

  private double[] rank(List<String> series) {
    return new double[] {
      trust.ordinal(),
      IntStream.range(0, series.size())
          .mapToObj(row -> List.of(series.get(row), column.cells().get(row)))
          .distinct()
          .count(),
      readings.stream().mapToDouble(dates -> Calendar.regularity(dates.values())).max().orElse(-1),
      DATE_NAME.matcher(column.name()).matches() ? 1 : 0
    };
  }

  private static boolean isRegular(Dates dates) {
    return Calendar.regularity(dates.values()) >= REGULAR;
  }

  /** Returns whether numbers move as dates do, unlike a sum that grows by 100 in every row. */
  private static boolean runs(Dates dates) {
    List<LocalDateTime> distinct = dates.values().stream().distinct().sorted().toList();
    return distinct.size() > 2
        && 8L * turns(dates) < dates.values().size()
        && isRegular(dates)
        && Calendar.of(distinct).filter(Calendar::isUsual).isPresent();
  }

  /** Counts the rows that move against the file's direction in time, as each new series does. */
  private static int turns(Dates dates) {
    List<LocalDateTime> values = dates.values();
    List<Integer> moves =
        IntStream.range(1, values.size())
            .mapToObj(i -> Integer.signum(values.get(i).compareTo(values.get(i - 1))))
            .toList();
    return Math.min(Collections.frequency(moves, 1), Collections.frequency(moves, -1));
  }

  private static List<Integer> order(Dates dates) {
    return IntStream.range(0, dates.values().size())
        .boxed()
        .sorted(Comparator.comparing(dates.values()::get))
        .toList();
  }

  private InvalidDataException problem(int row, String problem) {
    return layout.data().get(row).problem(column.columns().get(0), column.name(), problem);
  }
}

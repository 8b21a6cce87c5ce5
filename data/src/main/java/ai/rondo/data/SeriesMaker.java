package ai.rondo.data;

import ai.rondo.data.Series.Timeline;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.table.Holes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.time.Calendar;
import ai.rondo.internal.time.Dates;
import ai.rondo.tensor.Tensor;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes series of a table's rows: sorted, with each date once, and on their calendar. */
final class SeriesMaker {
  /** With more absent dates than this for each row, there is no calendar to speak of. */
  private static final int MOST_ABSENT_PER_ROW = 3;

  private static final String NEIGHBOURS =
      "CsvOptions.withMissing(DROP) takes the rows as neighbours";

  /** A step of a series, and the table's row for it, or -1 if the file lacks the date. */
  private record Step(LocalDateTime date, int row) {}

  private final Table table;
  private final CsvOptions options;
  private final List<String> columns;
  private final Tensor numbers;
  private final double[] values;

  /** The notes of each kind, by series. A thousand series must not give a thousand notes. */
  private final Map<String, Map<String, List<String>>> notes = new LinkedHashMap<>();

  private String current = "";

  SeriesMaker(Table table) {
    this.table = table;
    options = table.options();
    columns = table.columns();
    numbers = table.numbers(true, options.notes).read(table.layout().data());
    values = numbers.toDoubleArray();
  }

  /** Returns some rows of one series in the order of their dates, whatever lies between them. */
  Tensor inOrder(List<Integer> all) {
    Optional<Dates> dates = table.keys().dates(true);
    List<Integer> rows = dates.map(known -> sorted(all, known)).orElse(all);
    dates.ifPresent(known -> checkGaps(rows, known));
    table.requireValues(rows.stream().filter(row -> holes(row) > 0));
    tell();
    return table.withoutHoles(take(rows));
  }

  /** Tells of the first absent date, or refuses it if the options refuse missing values. */
  private void checkGaps(List<Integer> rows, Dates dates) {
    List<LocalDateTime> days = rows.stream().map(dates.values()::get).toList();
    Calendar calendar = Calendar.of(days).orElse(null);
    for (int i = 1; calendar != null && i < days.size(); i++) {
      LocalDateTime expected = calendar.after(days.get(i - 1)).findFirst().orElseThrow();
      if (expected.isBefore(calendar.nearest(days.get(i)))) {
        String gap =
            "dates are absent, first between %s and %s"
                .formatted(dates.text(rows.get(i - 1)), dates.text(rows.get(i)));
        if (options.missing.equals(Optional.of(Missing.REFUSE))) {
          throw new InvalidDataException(gap + "; add their rows, or " + NEIGHBOURS);
        }
        note("absent", gap + "; the rows on both sides are taken as neighbours");
        return;
      }
    }
  }

  /** Returns each series, up to its last known target. */
  List<Series> series(List<String> targets) {
    Optional<Dates> dates = table.keys().dates(false);
    Optional<Calendar> shared =
        dates.flatMap(all -> Calendar.of(all.values().stream().distinct().sorted().toList()));
    List<Series> made = new ArrayList<>();
    List<Step> steps = new ArrayList<>();
    for (Map.Entry<String, List<Integer>> group : table.keys().series().entrySet()) {
      current = group.getKey();
      try {
        List<Integer> all = dates.map(d -> sorted(group.getValue(), d)).orElse(group.getValue());
        List<Integer> rows = history(all, targets);
        Optional<Calendar> calendar = dates.flatMap(d -> calendar(all, d, shared));
        List<Step> own =
            rows.stream()
                .map(
                    row ->
                        new Step(
                            dates.map(d -> d.values().get(row)).orElse(LocalDateTime.MIN), row))
                .toList();
        if (dates.isPresent() && rows.size() > 1 && options.forEmptyCells() != Missing.DROP) {
          own = placed(own, dates.get(), calendar);
        }
        if (own.isEmpty()) {
          note("empty", "it has no value of " + targets + ", and is left out");
          continue;
        }
        steps.addAll(own);
        List<LocalDateTime> days = own.stream().map(Step::date).toList();
        Optional<Timeline> timeline = calendar.map(c -> new Timeline(dates.orElseThrow(), days, c));
        made.add(series(own, targets, timeline));
      } catch (InvalidDataException e) {
        throw new InvalidDataException(prefix(current) + e.getMessage(), e);
      }
    }
    long absent = steps.stream().filter(step -> step.row < 0).count();
    if (absent > MOST_ABSENT_PER_ROW * (steps.size() - absent)) {
      throw irregular(steps.stream().filter(step -> step.row >= 0).toList(), dates.orElseThrow());
    }
    if (made.isEmpty()) {
      throw new InvalidDataException(
          "no row has a value of " + targets + "; CsvOptions.withColumns leaves out a column");
    }
    tell();
    return made;
  }

  /** Sorts rows by date, and keeps one row of each date, unless their values differ. */
  private List<Integer> sorted(List<Integer> rows, Dates dates) {
    List<Integer> sorted = rows.stream().sorted(Comparator.comparing(dates.values()::get)).toList();
    if (!sorted.equals(rows)) {
      note("sorted", "the rows are put in the order of their dates, oldest first");
    }
    List<Integer> kept = new ArrayList<>(sorted.subList(0, 1));
    for (int row : sorted.subList(1, sorted.size())) {
      int before = kept.get(kept.size() - 1);
      if (!dates.values().get(before).equals(dates.values().get(row))) {
        kept.add(row);
      } else if (IntStream.range(0, columns.size())
          .anyMatch(i -> Math.abs(value(row, i) - value(before, i)) > 0)) {
        throw new InvalidDataException(
            "rows %d and %d have different values for %s; %s"
                .formatted(
                    number(before), number(row), dates.text(row), table.keys().forRepeats(dates)));
      } else {
        kept.set(kept.size() - 1, holes(row) < holes(before) ? row : before);
        if (!notes.getOrDefault("repeat", Map.of()).containsKey(current)) {
          note("repeat", "a repeated row counts once, first row " + number(row));
        }
      }
    }
    return kept;
  }

  /**
   * Cuts off the future: the last rows without a target. A planned price may run on beyond the
   * sales, so the first target to end decides, unless it lacks just one value or ended long ago.
   */
  private List<Integer> history(List<Integer> rows, List<String> targets) {
    List<Integer> ends = new ArrayList<>();
    for (String target : targets) {
      int end = rows.size();
      while (end > 0 && Double.isNaN(value(rows.get(end - 1), columns.indexOf(target)))) {
        end--;
      }
      ends.add(end);
    }
    int last = Collections.max(ends);
    int end =
        ends.stream()
            .filter(one -> one < last - 1 && 4 * one >= 3 * last)
            .min(Integer::compare)
            .orElse(last);
    if (end > 0 && end < rows.size()) {
      note(
          "future",
          "the %d rows after row %d lack a target, so they are the future"
              .formatted(rows.size() - end, number(rows.get(end - 1))));
    }
    List<Integer> known = rows.subList(0, end);
    table.requireValues(known.stream().filter(row -> holes(row) > 0));
    if (options.forEmptyCells() != Missing.DROP || known.isEmpty()) {
      return known;
    }
    return IntStream.of(Holes.completeRows(take(known), note -> note("drop", note)))
        .mapToObj(known::get)
        .toList();
  }

  /** A series has the calendar of the whole file, unless it has rows enough for a better one. */
  private static Optional<Calendar> calendar(
      List<Integer> rows, Dates dates, Optional<Calendar> shared) {
    List<LocalDateTime> own = rows.stream().map(dates.values()::get).toList();
    long faults = shared.map(calendar -> calendar.faults(own)).orElse(Long.MAX_VALUE);
    return faults == 0 || (own.size() < 4 && faults < 4)
        ? shared
        : Calendar.of(own).filter(calendar -> calendar.faults(own) < faults).or(() -> shared);
  }

  /** Returns a step for each date of the calendar from the first row to the last. */
  private List<Step> placed(List<Step> rows, Dates dates, Optional<Calendar> found) {
    List<LocalDateTime> days = rows.stream().map(Step::date).toList();
    Calendar calendar =
        found
            .filter(c -> c.faults(days) < Long.MAX_VALUE)
            .orElseThrow(() -> irregular(rows, dates));
    List<Step> steps = new ArrayList<>();
    List<Step> strays = new ArrayList<>();
    for (Step next : rows) {
      if (!calendar.has(next.date)) {
        strays.add(next);
        continue;
      }
      LocalDateTime slot = calendar.nearest(next.date);
      if (!steps.isEmpty()) {
        Step last = steps.get(steps.size() - 1);
        if (calendar.nearest(last.date).equals(slot)) {
          throw new InvalidDataException(
              "rows %d and %d, of %s and %s, fall on one step of the calendar; delete one of them, or %s"
                  .formatted(
                      number(last.row),
                      number(next.row),
                      dates.text(last.row),
                      dates.text(next.row),
                      NEIGHBOURS));
        }
        calendar
            .after(last.date)
            .takeWhile(slot::isAfter)
            .forEach(at -> steps.add(new Step(at, -1)));
      }
      steps.add(next);
    }
    if (!strays.isEmpty()) {
      note(
          "stray",
          count(
              strays,
              dates,
              "of the dates fall in a gap that recurs, such as a weekend, and are left out"));
    }
    List<Step> absent = steps.stream().filter(step -> step.row < 0).toList();
    if (!absent.isEmpty()) {
      String problem =
          count(absent, dates, "of the calendar's " + steps.size() + " dates are absent");
      if (options.missing.equals(Optional.of(Missing.REFUSE))) {
        throw new InvalidDataException(
            problem + "; CsvOptions.withMissing(FILL) fills them, and " + NEIGHBOURS);
      }
      note("absent", problem);
    }
    return steps;
  }

  private Series series(List<Step> steps, List<String> targets, Optional<Timeline> timeline) {
    Tensor rows = take(steps.stream().map(step -> Math.max(step.row, 0)).toList());
    if (steps.stream().anyMatch(step -> step.row < 0)) {
      double[] cells = rows.toDoubleArray();
      for (int at = 0; at < cells.length; at++) {
        cells[at] = steps.get(at / columns.size()).row < 0 ? Double.NaN : cells[at];
      }
      rows = Tensor.wrap(cells, rows.shape());
    }
    return new Series(
        current,
        new Series.Header(columns, targets, table.seriesColumn().orElse("")),
        rows,
        Holes.filled(rows, columns, note -> note("fill", note)),
        timeline.orElse(null));
  }

  private InvalidDataException irregular(List<Step> rows, Dates dates) {
    int widest =
        IntStream.range(1, rows.size())
            .boxed()
            .max(
                Comparator.comparing(i -> Duration.between(rows.get(i - 1).date, rows.get(i).date)))
            .orElseThrow();
    int row = rows.get(widest).row;
    return new InvalidDataException(
        "the dates make no regular calendar; the widest gap is from %s to %s in row %d; %s"
            .formatted(
                dates.text(rows.get(widest - 1).row), dates.text(row), number(row), NEIGHBOURS));
  }

  private static String count(List<Step> steps, Dates dates, String what) {
    return steps.size() + " " + what + ", first " + dates.format().format(steps.get(0).date);
  }

  private void note(String kind, String note) {
    notes
        .computeIfAbsent(kind, absent -> new LinkedHashMap<>())
        .computeIfAbsent(current, absent -> new ArrayList<>())
        .add(note);
  }

  private void tell() {
    for (Map<String, List<String>> bySeries : notes.values()) {
      Map.Entry<String, List<String>> first = bySeries.entrySet().iterator().next();
      String more =
          bySeries.size() == 1 ? "" : " (likewise in " + (bySeries.size() - 1) + " more series)";
      first.getValue().forEach(note -> options.notes.accept(prefix(first.getKey()) + note + more));
    }
  }

  private static String prefix(String series) {
    return series.isEmpty() ? "" : "series \"" + series + "\": ";
  }

  private Tensor take(List<Integer> rows) {
    return Slices.take(numbers, 0, rows.stream().mapToInt(Integer::intValue).toArray());
  }

  private double value(int row, int column) {
    return values[row * columns.size() + column];
  }

  private long holes(int row) {
    return IntStream.range(0, columns.size()).filter(i -> Double.isNaN(value(row, i))).count();
  }

  private long number(int row) {
    return table.layout().data().get(row).number();
  }
}

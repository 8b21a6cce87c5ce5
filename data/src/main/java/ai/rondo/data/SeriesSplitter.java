package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Columns;
import ai.rondo.internal.csv.Layout;
import ai.rondo.internal.table.Holes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.time.DateReading;
import ai.rondo.internal.time.Dates;
import ai.rondo.internal.time.Timeline;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Parts a table's rows into series, and puts each in the order of its dates.
 *
 * @param file where the table is from
 * @param layout its cells
 * @param options names the series column, and takes the notes
 * @param columns the names of the chosen columns
 * @param numbers their values in the file's order, with NaN where one is missing
 * @param reading the dates
 */
record SeriesSplitter(
    Path file,
    Layout layout,
    CsvOptions options,
    List<String> columns,
    Tensor numbers,
    DateReading reading) {
  /** With more repeated dates than this share, the rows are not one series with a few slips. */
  private static final double MOST_REPEATS = 0.1;

  List<Series> split() {
    reading
        .doubt()
        .map(doubt -> doubt + (reading.dates().isEmpty() ? "; the rows keep the file's order" : ""))
        .ifPresent(options.notes);
    Map<String, List<Integer>> groups = new LinkedHashMap<>();
    Optional<Integer> key = options.seriesColumn.map(name -> Columns.find(layout.names(), name));
    for (int i = 0; i < layout.data().size(); i++) {
      String name = key.isPresent() ? layout.data().get(i).cell(key.get()) : "";
      if (key.isPresent() && name.isEmpty()) {
        throw layout
            .data()
            .get(i)
            .problem(
                key.get(), layout.names().get(key.get()), "the cell is empty, expected a series");
      }
      groups.computeIfAbsent(name, absent -> new ArrayList<>()).add(i);
    }
    List<Series> all = new ArrayList<>();
    groups.forEach(
        (name, rows) -> {
          String prefix = name.isEmpty() ? "" : "series \"" + name + "\": ";
          try {
            all.add(series(name, rows.stream().mapToInt(Integer::intValue).toArray(), prefix));
          } catch (InvalidDataException e) {
            throw new InvalidDataException(prefix + e.getMessage(), e);
          }
        });
    return all;
  }

  private Series series(String name, int[] inFile, String prefix) {
    Consumer<String> notes = note -> options.notes.accept(prefix + note);
    int[] rows = inFile;
    if (options.missing == Missing.DROP) {
      int[] complete = Holes.completeRows(Slices.take(numbers, 0, rows), notes);
      rows = Arrays.stream(complete).map(i -> inFile[i]).toArray();
    }
    Optional<String> doubt = reading.doubt();
    Optional<Timeline> timeline = Optional.empty();
    if (reading.dates().isPresent()) {
      Dates dates = reading.dates().get();
      Optional<String> mixture = repeats(dates, rows, notes);
      if (mixture.isEmpty()) {
        int[] sorted = dates.sorted(rows);
        if (!Arrays.equals(sorted, rows)) {
          notes.accept("the rows are put in the order of their dates, oldest first");
        }
        rows = sorted;
        timeline = doubt.isEmpty() ? Timeline.of(dates.at(rows)) : Optional.empty();
      }
      doubt = doubt.or(() -> mixture);
    }
    timeline.ifPresent(found -> found.noteGaps(notes));
    return new Series(
        name,
        columns,
        Holes.filled(Slices.take(numbers, 0, rows), columns, notes),
        timeline.orElse(null),
        doubt.map(text -> file + ": " + prefix + text).orElse(null));
  }

  /** Notes any repeated dates, and returns that note if they are too many for one series. */
  private Optional<String> repeats(Dates dates, int[] rows, Consumer<String> notes) {
    Set<LocalDateTime> seen = new HashSet<>();
    int[] repeats = Arrays.stream(rows).filter(row -> !seen.add(dates.values().get(row))).toArray();
    if (repeats.length == 0) {
      return Optional.empty();
    }
    boolean mixed = repeats.length > 1 && repeats.length > MOST_REPEATS * rows.length;
    String note =
        (repeats.length == 1
                ? "a date is repeated: "
                : repeats.length + " dates are repeated, first ")
            + dates.text(repeats[0])
            + " in row "
            + layout.data().get(repeats[0]).number()
            + (mixed
                ? ", so the rows are not one series; --series "
                    + separator(dates, rows)
                    + " separates them for train and forecast, and --date-column none takes them as"
                    + " they stand"
                : "; each row counts as a step");
    notes.accept(note);
    return mixed ? Optional.of(note) : Optional.empty();
  }

  /** Names the column with the fewest values among those that tell the rows of each date apart. */
  private String separator(Dates dates, int[] rows) {
    String best = "COLUMN";
    long fewest = rows.length / 2 + 1L;
    for (int column = 0; column < layout.names().size(); column++) {
      List<String> cells = layout.cells(column);
      long labels = Arrays.stream(rows).mapToObj(cells::get).distinct().count();
      long pairs =
          Arrays.stream(rows)
              .mapToObj(row -> Map.entry(dates.values().get(row), cells.get(row)))
              .distinct()
              .count();
      if (pairs == rows.length && labels < fewest) {
        fewest = labels;
        best = layout.title(column);
      }
    }
    return best;
  }
}

package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Columns;
import ai.rondo.internal.csv.Layout;
import ai.rondo.internal.csv.Numbers;
import ai.rondo.internal.csv.Sheet;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.table.Holes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.time.DateColumn;
import ai.rondo.internal.time.DateReading;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Some columns of a CSV file, as people and spreadsheets save it. Its rows can be had as they
 * stand, from {@link #values}, or in the order of time, from {@link #series}.
 *
 * <p>Whatever cannot be read, or can be read in two ways, gives an {@link InvalidDataException}
 * with the row and the column.
 *
 * @since 0.2.0
 */
public final class Table {
  /** Some reading of the file. */
  interface Work<T> {
    T get() throws IOException;
  }

  /** The decoder ignores the last few bytes that it is shown. */
  private static final int SPARE_BYTES = 8;

  private final Path file;
  private final Layout layout;
  private final CsvOptions options;
  private final List<Integer> columns;

  /** Whether the caller has named the columns, and so needs no word about the others. */
  private final boolean named;

  private Table(
      Path file, Layout layout, CsvOptions options, List<Integer> columns, boolean named) {
    this.file = file;
    this.layout = layout;
    this.options = options;
    this.columns = columns;
    this.named = named;
  }

  /** Reads a file, and chooses the options' columns or else all that hold numbers. */
  public static Table read(Path file, CsvOptions options) {
    byte[] bytes = FileBytes.read(file);
    InputStream in = new ByteArrayInputStream(bytes);
    Sheet sheet = within(file, () -> Sheet.open(in, bytes.length + SPARE_BYTES, options.hints));
    return of(file, sheet, Integer.MAX_VALUE, options);
  }

  /** Returns the table in the first rows of a sheet. */
  static Table of(Path file, Sheet sheet, int rows, CsvOptions options) {
    CsvOptions located = options.withNotes(note -> options.notes.accept(file + ": " + note));
    Layout layout =
        within(file, () -> Layout.of(sheet, sheet.next(rows), options.hints, located.notes));
    Table table = new Table(file, layout, located, List.of(), false);
    return options.columns.isEmpty()
        ? within(file, table::withNumbers)
        : table.select(options.columns);
  }

  /** Returns each chosen column's name, or its number from 1 if it has none. */
  public List<String> columns() {
    return columns.stream().map(layout::title).toList();
  }

  /** Returns the name of the column that tells the series apart, if one has been named. */
  public Optional<String> seriesColumn() {
    return within(file, () -> options.seriesColumn.map(name -> layout.title(find(name))));
  }

  /** Chooses other columns of the file, each by its name or its number from 1. */
  public Table select(List<String> names) {
    return within(
        file,
        () -> new Table(file, layout, options, names.stream().map(this::find).toList(), true));
  }

  /** Chooses what a model sees and predicts, and its series column if the file has that. */
  public Table select(Windowing windowing) {
    String key = windowing.seriesColumn();
    boolean keyed =
        options.seriesColumn.isEmpty() && !key.isEmpty() && layout.names().contains(key);
    return new Table(file, layout, keyed ? options.withSeriesColumn(key) : options, columns, named)
        .select(
            Stream.concat(windowing.columns().stream(), windowing.targets().stream())
                .distinct()
                .toList());
  }

  /**
   * Leaves out the columns that measure nothing: a row counter, the parts of the date, and empty
   * ones. Columns that the caller has named all stay.
   */
  public Table measurements() {
    if (named) {
      return this;
    }
    List<Integer> calendar =
        within(file, () -> dateColumn(layout)).map(DateColumn::columns).orElse(List.of());
    List<Integer> kept =
        columns.stream()
            .filter(column -> !calendar.contains(column))
            .filter(column -> !Columns.isBlank(layout, column))
            .filter(column -> !Columns.isCounter(layout, column))
            .toList();
    return kept.isEmpty() ? this : new Table(file, layout, options, kept, false);
  }

  /**
   * Returns [rows, columns] in the file's order: int64 if every cell is written as an integer, and
   * else double.
   */
  public Tensor values() {
    return within(
        file,
        () -> {
          noteLeftOut(List.of());
          return withoutHoles(numbers(options.notes).read(layout.data()));
        });
  }

  /**
   * Returns the rows in the order of their dates, if there are dates: as one series, or as one for
   * each value of the options' series column. Gaps and repeated dates are noted.
   */
  public List<Series> series() {
    return within(
        file,
        () -> {
          Optional<DateColumn> column = dateColumn(layout);
          noteLeftOut(column.map(DateColumn::columns).orElse(List.of()));
          DateReading reading =
              column
                  .map(found -> DateReading.of(layout, found, options.dayFirst, options.notes))
                  .orElse(DateReading.NONE);
          Tensor numbers = numbers(options.notes).read(layout.data());
          return new SeriesSplitter(file, layout, options, columns(), numbers, reading).split();
        });
  }

  Layout layout() {
    return layout;
  }

  /** Returns the options, with notes that name the file. */
  CsvOptions options() {
    return options;
  }

  /** Returns what reads the chosen columns of any rows. */
  Numbers numbers(Consumer<String> notes) {
    boolean allowsMissing = options.missing != Missing.REFUSE;
    return new Numbers(layout, columns, options.hints.decimalMark(), allowsMissing, notes);
  }

  /** Fills or drops what is missing from rows of the chosen columns. */
  Tensor withoutHoles(Tensor rows) {
    return options.missing == Missing.DROP
        ? Slices.take(rows, 0, Holes.completeRows(rows, options.notes))
        : Holes.filled(rows, columns(), options.notes);
  }

  /** Finds the dates among some rows of the file. */
  Optional<DateColumn> dateColumn(Layout rows) {
    return options.readsDates
        ? options
            .dateColumn
            .map(name -> DateColumn.named(rows, name))
            .or(() -> DateColumn.find(rows))
        : Optional.empty();
  }

  private Table withNumbers() {
    List<Integer> numeric = others().filter(i -> Columns.holdsNumbers(layout, i)).boxed().toList();
    if (numeric.isEmpty()) {
      throw new InvalidDataException("has no column of numbers");
    }
    return new Table(file, layout, options, numeric, false);
  }

  /** Returns the columns that are neither chosen nor named for another purpose. */
  private IntStream others() {
    List<Integer> keys =
        Stream.of(options.seriesColumn, options.dateColumn)
            .flatMap(Optional::stream)
            .map(this::find)
            .toList();
    return IntStream.range(0, layout.names().size())
        .filter(column -> !columns.contains(column) && !keys.contains(column));
  }

  private void noteLeftOut(List<Integer> dates) {
    others()
        .filter(column -> !named && !dates.contains(column))
        .filter(column -> !layout.names().get(column).isEmpty() || !Columns.isBlank(layout, column))
        .forEach(
            column ->
                options.notes.accept(
                    "column "
                        + (layout.names().get(column).isEmpty()
                            ? layout.title(column)
                            : "\"" + layout.title(column) + "\"")
                        + " is left out as "
                        + reasonToLeaveOut(column)
                        + "; --columns chooses"));
  }

  private String reasonToLeaveOut(int column) {
    if (Columns.isBlank(layout, column)) {
      return "empty";
    }
    return Columns.isCounter(layout, column) ? "a count of the rows" : "dates or labels";
  }

  private int find(String name) {
    return Columns.find(layout.names(), name);
  }

  /** Puts the file's name before the message of any error. */
  static <T> T within(Path file, Work<T> work) {
    try {
      return work.get();
    } catch (InvalidDataException e) {
      throw new InvalidDataException(file + ": " + e.getMessage(), e);
    } catch (IOException e) {
      throw FileBytes.failure("read", file, e);
    }
  }
}

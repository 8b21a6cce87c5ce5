package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Columns;
import ai.rondo.internal.csv.Layout;
import ai.rondo.internal.csv.Numbers;
import ai.rondo.internal.csv.Row;
import ai.rondo.internal.csv.Sheet;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.table.Holes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  /** The series column of the model that the columns are for, if the file lacks it. */
  private Optional<String> absentKey = Optional.empty();

  private @Nullable RowKeys keys;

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

  /** Returns the name of the column that tells the series apart, if there is one. */
  public Optional<String> seriesColumn() {
    return within(file, () -> keys().seriesColumn.map(layout::title));
  }

  /** Chooses other columns of the file, each by its name or its number from 1. */
  public Table select(List<String> names) {
    return within(file, () -> with(names.stream().map(this::find).toList(), true));
  }

  /**
   * Returns a model's windowing with this file's names. If the caller has named the columns, or the
   * file has no header, they stand for the model's in their order.
   *
   * @since 0.3.0
   */
  public Windowing renamed(Windowing own) {
    boolean headless = layout.names().stream().allMatch(String::isEmpty);
    List<String> names = named || headless ? measurements().columns() : own.columns();
    if (!named && headless && own.columns().stream().allMatch(name -> name.matches("\\d+"))) {
      return own;
    }
    if (names.size() != own.columns().size()) {
      throw new InvalidDataException(
          "%s: the columns are %s, expected one for each of the model's %s; CsvOptions.withColumns chooses them"
              .formatted(file, names, own.columns()));
    }
    return new Windowing(
        names,
        own.targets().stream().map(name -> names.get(own.columns().indexOf(name))).toList(),
        own.window(),
        own.horizon(),
        own.seriesColumn(),
        own.season());
  }

  /**
   * Chooses what a forecasting model sees and predicts, and its series column if the file has that.
   * Missing values are then filled, unless the options say otherwise.
   */
  public Table select(Windowing windowing) {
    CsvOptions own =
        options.withTargets(windowing.targets()).withMissing(options.missing.orElse(Missing.FILL));
    Optional<String> key =
        Optional.of(windowing.seriesColumn())
            .filter(name -> !name.isEmpty() && options.seriesColumn.isEmpty() && options.separates);
    boolean present =
        key.filter(
                name ->
                    IntStream.range(0, layout.names().size())
                        .anyMatch(i -> layout.title(i).equalsIgnoreCase(name)))
            .isPresent();
    Table table =
        new Table(file, layout, present ? own.withSeriesColumn(key.get()) : own, columns, named)
            .select(windowing.columns());
    table.absentKey = present ? Optional.empty() : key;
    return table;
  }

  /**
   * Leaves out the columns that measure nothing: row counters, dates and their parts, and empty
   * ones. Columns that the caller has named all stay.
   */
  public Table measurements() {
    if (named) {
      return this;
    }
    return within(
        file,
        () -> {
          List<Integer> filled =
              columns.stream().filter(i -> !keys().uses(i) && !Columns.isBlank(layout, i)).toList();
          if (filled.isEmpty()) {
            throw new InvalidDataException("has no column of numbers besides its dates");
          }
          return with(
              narrowed(filled, i -> !keys().isKey(i) && !Columns.isCounter(layout, i)), false);
        });
  }

  /**
   * Returns [rows, columns] in the file's order: int64 if every cell is written as an integer, and
   * else double.
   */
  public Tensor values() {
    return within(
        file,
        () -> {
          noteLeftOut(column -> false);
          boolean allowsMissing = options.forEmptyCells() != Missing.REFUSE;
          return withoutHoles(numbers(allowsMissing, options.notes).read(layout.data()));
        });
  }

  /**
   * Returns [rows, columns] of the file's one series, in the order of any dates. Unlike {@link
   * #series}, it takes the rows as neighbours however far apart their dates are.
   *
   * @since 0.3.0
   */
  public Tensor valuesByDate() {
    return within(
        file,
        () -> {
          List<Integer> rows = oneSeries();
          noteLeftOut(keys()::uses);
          return new SeriesMaker(this).inOrder(rows);
        });
  }

  /**
   * Returns one series for each value of the series column, or just one. Each has a row for every
   * date of its calendar, from the first to the last that has a target.
   */
  public List<Series> series() {
    return within(
        file,
        () -> {
          List<Integer> targets =
              options.targets.isEmpty()
                  ? narrowed(columns, i -> !Columns.isFlag(layout, i) && !keys().isKey(i))
                  : options.targets.stream().map(this::find).toList();
          Table all =
              with(Stream.concat(columns.stream(), targets.stream()).distinct().toList(), named);
          List<Series> series =
              new SeriesMaker(all).series(targets.stream().map(layout::title).toList());
          all.keys().refuseUnseparated(all.others().boxed().toList(), absentKey);
          all.noteLeftOut(all.keys()::uses);
          return series;
        });
  }

  /**
   * Returns the file's only {@link #series}.
   *
   * @throws InvalidDataException if it holds several
   * @since 0.3.0
   */
  public Series onlySeries() {
    within(file, this::oneSeries);
    return series().get(0);
  }

  Layout layout() {
    return layout;
  }

  /** Returns the options, with notes that name the file. */
  CsvOptions options() {
    return options;
  }

  RowKeys keys() {
    if (keys == null) {
      keys = new RowKeys(layout, options);
    }
    return keys;
  }

  /** Returns what reads the chosen columns of any rows. */
  Numbers numbers(boolean allowsMissing, Consumer<String> notes) {
    return new Numbers(layout, columns, options.hints.decimalMark(), allowsMissing, notes);
  }

  /** Names the first empty cell of some incomplete rows, if the options refuse such cells. */
  void requireValues(Stream<Integer> incomplete) {
    if (options.forEmptyCells() == Missing.REFUSE) {
      incomplete
          .min(Integer::compare)
          .ifPresent(row -> numbers(false, note -> {}).read(List.of(layout.data().get(row))));
    }
  }

  /** Fills or drops what is missing from rows of the chosen columns. */
  Tensor withoutHoles(Tensor rows) {
    return options.forEmptyCells() == Missing.DROP
        ? Slices.take(rows, 0, Holes.completeRows(rows, options.notes))
        : Holes.filled(rows, columns(), options.notes);
  }

  private Table with(List<Integer> chosen, boolean byName) {
    Table table = new Table(file, layout, options, chosen, byName);
    table.keys = keys;
    return table;
  }

  /** Returns the same columns of other rows of the file. */
  Table withRows(List<Row> rows) {
    return new Table(
        file, new Layout(layout.names(), rows, layout.delimiter()), options, columns, named);
  }

  /** Returns the indices of all rows, unless they belong to several series. */
  List<Integer> oneSeries() {
    Map<String, List<Integer>> series = keys().series();
    if (series.size() > 1) {
      throw new InvalidDataException(
          "holds %d series, by its column \"%s\", expected one; give each a file of its own, or join them with CsvOptions.withOneSeries"
              .formatted(series.size(), seriesColumn().orElse("")));
    }
    return series.values().iterator().next();
  }

  /** Returns the wanted columns, or all if none is. */
  private static List<Integer> narrowed(List<Integer> all, Predicate<Integer> wanted) {
    List<Integer> some = all.stream().filter(wanted).toList();
    return some.isEmpty() ? all : some;
  }

  private Table withNumbers() {
    List<Integer> numeric = others().filter(i -> Columns.holdsNumbers(layout, i)).boxed().toList();
    if (numeric.isEmpty()) {
      throw new InvalidDataException("has no column of numbers");
    }
    return with(numeric, false);
  }

  /** Returns the columns that are neither chosen nor named for another purpose. */
  private IntStream others() {
    List<Integer> keys = new ArrayList<>(RowKeys.dateColumns(layout, options));
    options.seriesColumn.map(this::find).ifPresent(keys::add);
    return IntStream.range(0, layout.names().size())
        .filter(column -> !columns.contains(column) && !keys.contains(column));
  }

  private void noteLeftOut(IntPredicate used) {
    others()
        .filter(column -> !named && !used.test(column))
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
                        + "; CsvOptions.withColumns chooses"));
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

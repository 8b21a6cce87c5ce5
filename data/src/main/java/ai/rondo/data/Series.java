package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Columns;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.time.Calendar;
import ai.rondo.internal.time.Dates;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A time series: a row of values for each step of its calendar, oldest first, with none missing.
 *
 * @since 0.2.0
 */
public final class Series {
  /** The names that all series of a file share. */
  record Header(List<String> columns, List<String> targets, String seriesColumn) {}

  /** The column that the dates are from, the date of each row, and what gives later ones. */
  record Timeline(Dates column, List<LocalDateTime> dates, Calendar calendar) {
    LocalDateTime date(int row) {
      int last = dates.size() - 1;
      return row <= last
          ? dates.get(row)
          : calendar.after(dates.get(last)).skip(row - last - 1L).findFirst().orElseThrow();
    }
  }

  private final String name;
  private final Header header;
  private final List<String> columns;

  /** The values before filling, with NaN for each that the file lacked. */
  private final Tensor known;

  private final Tensor values;
  private final @Nullable Timeline timeline;

  Series(String name, Header header, Tensor known, Tensor values, @Nullable Timeline timeline) {
    this.name = name;
    this.header = header;
    this.columns = header.columns;
    this.known = known;
    this.values = values;
    this.timeline = timeline;
  }

  /** Reads the series in a CSV file, with the columns of {@link Table#measurements}. */
  public static List<Series> read(Path file, CsvOptions options) {
    return Table.read(file, options).measurements().series();
  }

  /** Returns a series without dates, from finite values [rows, columns]. */
  public static Series of(List<String> columns, Tensor values) {
    if (values.shape().length != 2 || values.shape()[1] != columns.size()) {
      throw new InvalidDataException(
          "the values are " + values + ", expected [rows," + columns.size() + "] for " + columns);
    }
    if (!Arrays.stream(values.toDoubleArray()).allMatch(Double::isFinite)) {
      throw new InvalidDataException("the values hold NaN or infinity, expected finite numbers");
    }
    List<String> names = List.copyOf(columns);
    return new Series("", new Header(names, names, ""), values, values, null);
  }

  /** Returns the value of the file's series column, or {@code ""} if there is none. */
  public String name() {
    return name;
  }

  /** Returns the names of the columns. */
  public List<String> columns() {
    return columns;
  }

  /**
   * Returns the columns to forecast; see {@link CsvOptions#withTargets}.
   *
   * @since 0.3.0
   */
  public List<String> targets() {
    return header.targets;
  }

  /**
   * Returns the name of the column that {@link #name} is from, or {@code ""}.
   *
   * @since 0.3.0
   */
  public String seriesColumn() {
    return header.seriesColumn;
  }

  /** Returns the number of steps. */
  public int rows() {
    return values.shape()[0];
  }

  /** Returns [rows, columns]. */
  public Tensor values() {
    return values;
  }

  /** Returns the named columns, as [rows, names]. */
  public Tensor values(List<String> names) {
    return select(values, names);
  }

  /**
   * Returns the named columns with NaN for each value that the file lacked.
   *
   * @since 0.3.0
   */
  public Tensor known(List<String> names) {
    return select(known, names);
  }

  private Tensor select(Tensor table, List<String> names) {
    if (names.equals(columns)) {
      return table;
    }
    try {
      return Slices.take(
          table, 1, names.stream().mapToInt(wanted -> Columns.find(columns, wanted)).toArray());
    } catch (InvalidDataException e) {
      throw new InvalidDataException(this + " " + e.getMessage(), e);
    }
  }

  /** Returns the name of the column of dates, if the series has dates. */
  public Optional<String> dateColumn() {
    return timeline().map(found -> found.column.name());
  }

  /** Returns the date of a row, from 0. Beyond the last row the dates go on by the calendar. */
  public Optional<LocalDateTime> date(int row) {
    return timeline().filter(found -> !found.column.counted()).map(found -> found.date(row));
  }

  /**
   * Returns a row's {@link #date} in ISO 8601, as precisely as the file gave it; or, in a series
   * without dates, the row's number from 1.
   */
  public String label(int row) {
    return timeline == null
        ? Integer.toString(row + 1)
        : timeline.column.format().format(timeline.date(row));
  }

  Optional<Timeline> timeline() {
    return Optional.ofNullable(timeline);
  }

  @Override
  public String toString() {
    return name.isEmpty() ? "the series" : "series \"" + name + "\"";
  }
}

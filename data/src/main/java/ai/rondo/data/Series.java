package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Columns;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.time.Timeline;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A time series: a row of values for each step, oldest first, with none missing.
 *
 * @since 0.2.0
 */
public final class Series {
  private final String name;
  private final List<String> columns;
  private final Tensor values;
  private final @Nullable Timeline timeline;
  private final @Nullable String doubt;

  Series(
      String name,
      List<String> columns,
      Tensor values,
      @Nullable Timeline timeline,
      @Nullable String doubt) {
    this.name = name;
    this.columns = columns;
    this.values = values;
    this.timeline = timeline;
    this.doubt = doubt;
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
    return new Series("", List.copyOf(columns), values, null, null);
  }

  /** Returns the value of the file's series column, or {@code ""} if there is none. */
  public String name() {
    return name;
  }

  /** Returns the names of the columns. */
  public List<String> columns() {
    return columns;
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
    if (names.equals(columns)) {
      return values;
    }
    try {
      return Slices.take(
          values, 1, names.stream().mapToInt(wanted -> Columns.find(columns, wanted)).toArray());
    } catch (InvalidDataException e) {
      throw new InvalidDataException(this + " " + e.getMessage(), e);
    }
  }

  /** Returns the name of the column of dates, if the series has dates. */
  public Optional<String> dateColumn() {
    return timeline().map(found -> found.dates().name());
  }

  /** Returns the date of a row, from 0. Beyond the last row the dates go on at their usual step. */
  public Optional<LocalDateTime> date(int row) {
    return timeline().map(found -> found.date(row));
  }

  /**
   * Returns a row's {@link #date} in ISO 8601, as precisely as the file gave it; or, in a series
   * without dates, the row's number from 1.
   */
  public String label(int row) {
    return timeline == null
        ? Integer.toString(row + 1)
        : timeline.dates().format().format(timeline.date(row));
  }

  Optional<Timeline> timeline() {
    return Optional.ofNullable(timeline);
  }

  /** Refuses a series whose dates were unreadable, ambiguous or those of several series. */
  void requireSoundDates() {
    if (doubt != null) {
      throw new InvalidDataException(doubt);
    }
  }

  @Override
  public String toString() {
    return name.isEmpty() ? "the series" : "series \"" + name + "\"";
  }
}

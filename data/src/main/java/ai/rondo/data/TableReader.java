package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Numbers;
import ai.rondo.internal.csv.Row;
import ai.rondo.internal.csv.Sheet;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.time.Dates;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one series from a CSV file of any length, a block of rows at a time, in constant memory.
 *
 * <p>The first block decides how the file is written. A file that has only one is read as by {@link
 * Table#valuesByDate}. A longer one cannot be sorted, so its dates must not go back.
 *
 * @since 0.2.0
 */
public final class TableReader implements AutoCloseable {
  private static final int BLOCK_ROWS = 10_000;
  private static final int LOOKAHEAD_BYTES = 1 << 20;

  private final Path file;
  private final InputStream in;
  private final Sheet sheet;
  private final Table head;
  private final Numbers numbers;
  private List<Row> ahead;

  /** The last row so far, and its values. The next block's dates and holes go on from them. */
  private Row lastRow;

  private @Nullable Tensor lastValues;

  private TableReader(Path file, InputStream in, CsvOptions options) {
    this.file = file;
    this.in = in;
    Sheet opened = Table.within(file, () -> Sheet.open(in, LOOKAHEAD_BYTES, options.hints));
    Table first = Table.of(file, opened, BLOCK_ROWS, options);
    sheet = opened;
    head = first;
    ahead = Table.within(file, () -> opened.next(BLOCK_ROWS));
    numbers =
        Table.within(
            file, () -> first.numbers(options.forEmptyCells() != Missing.REFUSE, note -> {}));
    lastRow = first.layout().data().get(0);
  }

  /** Opens a file, and chooses the options' columns or else all that hold numbers. */
  public static TableReader open(Path file, CsvOptions options) {
    if (options.seriesColumn.isPresent()) {
      throw new InvalidDataException("a TableReader reads one series; Table separates several");
    }
    try {
      InputStream in = new BufferedInputStream(Files.newInputStream(file));
      try {
        return new TableReader(file, in, options);
      } catch (RuntimeException e) {
        in.close();
        throw e;
      }
    } catch (IOException e) {
      throw FileBytes.failure("read", file, e);
    }
  }

  /** Returns the names of the chosen columns. */
  public List<String> columns() {
    return head.columns();
  }

  /** Returns the next block as double [rows, columns], or nothing at the end of the file. */
  public Optional<Tensor> next() {
    if (lastValues == null) {
      if (!ahead.isEmpty()) {
        List<Row> first = head.layout().data();
        Table.within(file, () -> inOrder(first.subList(1, first.size())));
      }
      return Optional.of(remember(head.valuesByDate().cast(ElementType.DOUBLE)));
    }
    Tensor before = lastValues;
    return ahead.isEmpty()
        ? Optional.empty()
        : Optional.of(Table.within(file, () -> block(before)));
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException e) {
      throw FileBytes.failure("read", file, e);
    }
  }

  private Tensor block(Tensor before) throws IOException {
    List<Row> rows = inOrder(head.layout().more(ahead, head.options().notes));
    ahead = sheet.next(BLOCK_ROWS);
    Tensor read = numbers.read(rows).cast(ElementType.DOUBLE);
    Tensor whole = remember(head.withoutHoles(Slices.concatenate(List.of(before, read))));
    return Slices.take(whole, 0, IntStream.range(1, whole.shape()[0]).toArray());
  }

  private Tensor remember(Tensor values) {
    lastValues = Slices.take(values, 0, new int[] {values.shape()[0] - 1});
    return values;
  }

  /** Returns a block without its repeated rows, if it goes on with the series and the dates. */
  private List<Row> inOrder(List<Row> block) {
    List<Row> rows = new ArrayList<>(List.of(lastRow));
    rows.addAll(block);
    lastRow = rows.get(rows.size() - 1);
    Table table = head.withRows(rows);
    table.oneSeries();
    Optional<Dates> dates = table.keys().dates(true);
    List<Row> kept = new ArrayList<>();
    for (int i = 1; i < rows.size(); i++) {
      List<Row> pair = rows.subList(i - 1, i + 1);
      int order =
          dates.isEmpty()
              ? 1
              : dates.get().values().get(i).compareTo(dates.get().values().get(i - 1));
      if (order > 0) {
        kept.add(rows.get(i));
      } else if (order < 0
          || !numbers.read(pair.subList(0, 1)).equals(numbers.read(pair.subList(1, 2)))) {
        throw new InvalidDataException(
            "row %d %s; CsvOptions.withoutDates takes the rows as they stand"
                .formatted(
                    rows.get(i).number(),
                    order == 0
                        ? "has other values for "
                            + dates.orElseThrow().text(i)
                            + " than the row above it"
                        : "goes back to "
                            + dates.orElseThrow().text(i)
                            + ", and the file is too long to be sorted while it streams; sort it,"
                            + " oldest first"));
      }
    }
    return kept;
  }
}

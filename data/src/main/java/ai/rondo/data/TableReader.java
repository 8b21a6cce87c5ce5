package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.Layout;
import ai.rondo.internal.csv.Numbers;
import ai.rondo.internal.csv.Row;
import ai.rondo.internal.csv.Sheet;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.time.DateReading;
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
 * Table#series}. A longer one cannot be sorted, so its dates must not go back.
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
    numbers = Table.within(file, () -> first.numbers(note -> {}));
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
        Table.within(file, () -> inOrder(head.layout().data()));
      }
      return Optional.of(remember(head.series().get(0).values().cast(ElementType.DOUBLE)));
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

  /** Returns a block whose dates go on from the last one's, and refuses any other. */
  private List<Row> inOrder(List<Row> block) {
    List<Row> rows = new ArrayList<>(List.of(lastRow));
    rows.addAll(block);
    lastRow = rows.get(rows.size() - 1);
    Layout layout = new Layout(head.layout().names(), rows, head.layout().delimiter());
    Optional<Dates> dates =
        head.dateColumn(layout)
            .flatMap(
                column ->
                    DateReading.of(layout, column, head.options().dayFirst, note -> {}).dates());
    for (int i = 1; dates.isPresent() && i < rows.size(); i++) {
      if (dates.get().values().get(i).isBefore(dates.get().values().get(i - 1))) {
        throw new InvalidDataException(
            "row "
                + rows.get(i).number()
                + " goes back to "
                + dates.get().text(i)
                + ", and the file is too long to be sorted while it streams; sort it, oldest first,"
                + " or take it as it stands with --date-column none");
      }
    }
    return block;
  }
}

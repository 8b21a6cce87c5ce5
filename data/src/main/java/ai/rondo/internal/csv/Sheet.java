package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;

/** A file that is cut into cells as it is read. */
public final class Sheet {
  private static final int SAMPLE_LINES = 2000;
  private static final int SAMPLE_ROWS = 200;
  private static final Pattern EXCEL_HINT = Pattern.compile("\"?sep=(.)\"?");
  private static final Pattern PADDING = Pattern.compile("^\\h++|(?<!\\h)\\h++$");

  private final char delimiter;
  private final Iterator<CSVRecord> records;

  private Sheet(Iterator<String> lines, char delimiter) throws IOException {
    this.delimiter = delimiter;
    this.records =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(delimiter)
            .setIgnoreEmptyLines(false)
            .setIgnoreSurroundingSpaces(delimiter != ' ')
            .setTrailingData(true)
            .setQuoteMode(QuoteMode.ALL_NON_NULL)
            .get()
            .parse(Lines.joined(lines))
            .iterator();
  }

  /**
   * Starts on a stream, which the caller closes.
   *
   * @param lookahead how many bytes decide the encoding
   */
  public static Sheet open(InputStream in, int lookahead, Hints hints) throws IOException {
    Iterator<String> rest = Lines.of(in, lookahead);
    List<String> head = new ArrayList<>();
    while (head.size() < SAMPLE_LINES && rest.hasNext()) {
      head.add(rest.next());
    }
    Optional<Character> delimiter = hints.delimiter();
    Matcher excel = EXCEL_HINT.matcher(head.isEmpty() ? "" : head.get(0));
    if (excel.matches()) {
      delimiter = delimiter.or(() -> Optional.of(excel.group(1).charAt(0)));
      head.set(0, "");
    }
    Iterator<String> first = head.iterator();
    Iterator<String> all =
        Stream.generate(() -> first.hasNext() ? first : rest)
            .takeWhile(Iterator::hasNext)
            .map(Iterator::next)
            .iterator();
    try {
      return new Sheet(all, delimiter.isPresent() ? delimiter.get() : detect(head, hints));
    } catch (IllegalArgumentException e) {
      throw new InvalidDataException("is not valid CSV: " + e.getMessage(), e);
    }
  }

  char delimiter() {
    return delimiter;
  }

  /** Returns the next rows that are not blank: {@code limit} of them, or fewer at the end. */
  public List<Row> next(int limit) throws IOException {
    List<Row> rows = new ArrayList<>();
    try {
      while (rows.size() < limit && records.hasNext()) {
        row(records.next()).ifPresent(rows::add);
      }
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException cause) {
        throw new InvalidDataException("is not valid CSV: " + cause.getMessage(), e);
      }
      throw e.getCause();
    }
    return rows;
  }

  private Optional<Row> row(CSVRecord record) {
    List<String> cells = new ArrayList<>();
    for (String raw : record) {
      String text = Objects.requireNonNullElse(raw, "");
      String cell = Cell.isBare(text) ? text : PADDING.matcher(text).replaceAll("");
      if (delimiter != ' ' || !cell.isEmpty()) {
        cells.add(CsvLine.unguarded(cell));
      }
    }
    int span = cells.size();
    while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
      cells.remove(cells.size() - 1);
    }
    // Only a pair of quotes reads as empty text. Alone on a line, it is a lone column's gap.
    boolean gap = record.size() == 1 && "".equals(record.get(0));
    return cells.isEmpty() && !gap
        ? Optional.empty()
        : Optional.of(new Row(record.getRecordNumber(), cells, span));
  }

  /** Tries the comma late, since it also occurs inside the numbers that the others separate. */
  private static char detect(List<String> head, Hints hints) throws IOException {
    boolean decimalComma = hints.decimalMark().equals(Optional.of(DecimalMark.COMMA));
    boolean quoted = head.stream().anyMatch(line -> line.contains("\""));
    String candidates = !decimalComma ? "\t;|, " : quoted ? "\t;|," : "\t;|";
    for (int i = 0; i < candidates.length(); i++) {
      char candidate = candidates.charAt(i);
      if (splits(head, candidate)) {
        return candidate;
      }
    }
    return decimalComma || head.stream().anyMatch(line -> line.contains(";")) ? ';' : ',';
  }

  /** Returns whether a delimiter parts most of the rows in which it leaves a number. */
  private static boolean splits(List<String> head, char delimiter) throws IOException {
    List<Row> sample;
    try {
      sample = new Sheet(head.iterator(), delimiter).next(SAMPLE_ROWS);
    } catch (InvalidDataException e) {
      return false;
    }
    sample.removeIf(Row::isComment);
    // Empty cells at the end of a row count only where another row fills them.
    boolean filled = sample.stream().anyMatch(row -> row.cells().size() > 1);
    List<Row> numeric = sample.stream().filter(Row::hasNumber).toList();
    long split = numeric.stream().filter(row -> filled && row.span() > 1).count();
    return 2 * split > numeric.size() && 4 * split >= sample.size();
  }
}

package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;

/**
 * A file cut into cells.
 *
 * @param delimiter what separated them
 * @param rows the rows that are not blank
 */
record Sheet(char delimiter, List<Row> rows) {
  private static final int SAMPLE_ROWS = 200;
  private static final Pattern EXCEL_HINT = Pattern.compile("\"?sep=(.)\"?(?=\\R)");
  private static final Pattern PADDING = Pattern.compile("^\\h++|(?<!\\h)\\h++$");

  static Sheet parse(String text, CsvOptions options) {
    Matcher hint = EXCEL_HINT.matcher(text);
    boolean hinted = hint.lookingAt();
    String body = hinted ? text.substring(hint.end()) : text;
    char delimiter =
        options
            .delimiter()
            .orElseGet(() -> hinted ? hint.group(1).charAt(0) : detect(body, options));
    try {
      return new Sheet(delimiter, rows(body, delimiter, Integer.MAX_VALUE));
    } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
      throw new InvalidDataException(
          "is not valid CSV: " + Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
  }

  /** Tries the comma late, since it also occurs inside the numbers that the others separate. */
  private static char detect(String text, CsvOptions options) {
    boolean decimalComma = options.decimalMark().equals(Optional.of(DecimalMark.COMMA));
    for (char candidate : "\t;|, ".toCharArray()) {
      List<Row> sample = sample(text, candidate);
      long numeric = sample.stream().filter(Row::hasNumber).count();
      long split = sample.stream().filter(row -> row.hasNumber() && row.cells().size() > 1).count();
      if (candidate == ',' && decimalComma && !text.contains("\"")) {
        continue;
      }
      if (2 * split > numeric
          && 4 * split >= sample.size()
          && (candidate != ' ' || !decimalComma)) {
        return candidate;
      }
    }
    return decimalComma || text.contains(";") ? ';' : ',';
  }

  private static List<Row> sample(String text, char delimiter) {
    try {
      return rows(text, delimiter, SAMPLE_ROWS).stream().filter(row -> !row.isComment()).toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  private static List<Row> rows(String text, char delimiter, int limit) throws IOException {
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(delimiter)
            .setIgnoreEmptyLines(false)
            .setIgnoreSurroundingSpaces(delimiter != ' ')
            .setTrailingData(true)
            .setQuoteMode(QuoteMode.ALL_NON_NULL)
            .get();
    List<Row> rows = new ArrayList<>();
    try (CSVParser parser = CSVParser.parse(text, format)) {
      for (CSVRecord record : parser) {
        List<String> cells =
            new ArrayList<>(
                record.stream()
                    .map(
                        cell ->
                            PADDING.matcher(Objects.requireNonNullElse(cell, "")).replaceAll(""))
                    .filter(cell -> delimiter != ' ' || !cell.isEmpty())
                    .toList());
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
          cells.remove(cells.size() - 1);
        }
        // Under this quote mode only "" reads as empty text. Alone on a line, it is a lone column's
        // gap.
        if (!cells.isEmpty() || (record.size() == 1 && "".equals(record.get(0)))) {
          rows.add(new Row(record.getRecordNumber(), cells));
        }
        if (rows.size() == limit) {
          break;
        }
      }
    }
    return rows;
  }
}

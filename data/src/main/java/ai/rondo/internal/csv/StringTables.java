package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads a table whose cells are the elements of a string tensor. */
public final class StringTables {
  private StringTables() {}

  /**
   * Returns the cells as [rows, columns], exactly as they are written. Nothing tells a header from
   * data here, so every line is data. The file is UTF-8, with tabs if it is a .tsv and else commas.
   */
  public static Tensor read(Path file) {
    boolean tabs = file.toString().toLowerCase(Locale.ROOT).endsWith(".tsv");
    List<CSVRecord> rows;
    try (CSVParser parser =
        CSVParser.parse(
            text(file), CSVFormat.DEFAULT.builder().setDelimiter(tabs ? '\t' : ',').get())) {
      rows = parser.getRecords();
    } catch (IOException | UncheckedIOException e) {
      throw new InvalidDataException(file + " cannot be read as a table of UTF-8 text: " + e, e);
    }
    int columns = rows.isEmpty() ? 0 : rows.get(0).size();
    for (CSVRecord row : rows) {
      if (row.size() != columns) {
        throw new InvalidDataException(
            file
                + ": row "
                + row.getRecordNumber()
                + " has "
                + row.size()
                + " cells, expected "
                + columns
                + " like the first");
      }
    }
    return Tensor.of(
        rows.stream().flatMap(CSVRecord::stream).map(CsvLine::unguarded).toArray(String[]::new),
        rows.size(),
        columns);
  }

  /** Returns the text without the byte order mark that spreadsheets put before it. */
  private static String text(Path file) throws CharacterCodingException {
    String text =
        StandardCharsets.UTF_8
            .newDecoder()
            .decode(ByteBuffer.wrap(FileBytes.read(file)))
            .toString();
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }
}

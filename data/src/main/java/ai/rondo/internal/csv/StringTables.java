package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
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
    char delimiter = file.toString().toLowerCase(Locale.ROOT).endsWith(".tsv") ? '\t' : ',';
    List<CSVRecord> rows;
    try {
      CharBuffer text =
          StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(FileBytes.read(file)));
      CSVFormat format = CSVFormat.DEFAULT.builder().setDelimiter(delimiter).get();
      rows = CSVParser.parse(text.toString().replaceFirst("^\uFEFF", ""), format).getRecords();
    } catch (IOException | UncheckedIOException e) {
      throw new InvalidDataException(file + " cannot be read as a table of UTF-8 text: " + e, e);
    }
    int columns = rows.isEmpty() ? 0 : rows.get(0).size();
    for (CSVRecord row : rows) {
      if (row.size() != columns) {
        String found = file + ": row " + row.getRecordNumber() + " has " + row.size() + " cells";
        throw new InvalidDataException(found + ", expected " + columns + " like the first");
      }
    }
    Stream<String> cells = rows.stream().flatMap(CSVRecord::stream).map(CsvLine::unguarded);
    return Tensor.of(cells.toArray(String[]::new), rows.size(), columns);
  }
}

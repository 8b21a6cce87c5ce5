package ai.rondo.internal.csv;

import java.util.List;
import java.util.Optional;

/**
 * What the user says about a CSV file. Whatever is left empty is worked out from the file.
 *
 * @param columns the columns to read, in order, each a name or a number from 1
 * @param delimiter what separates cells
 * @param decimalMark what precedes a number's fraction
 * @param header whether a row of names precedes the data
 */
public record CsvOptions(
    List<String> columns,
    Optional<Character> delimiter,
    Optional<DecimalMark> decimalMark,
    Optional<Boolean> header) {
  /** Works everything out from the file, and reads every column of numbers. */
  public static final CsvOptions DETECT =
      new CsvOptions(List.of(), Optional.empty(), Optional.empty(), Optional.empty());

  /** Returns a copy that reads other columns. */
  public CsvOptions withColumns(List<String> chosen) {
    return new CsvOptions(List.copyOf(chosen), delimiter, decimalMark, header);
  }
}

package ai.rondo.cli;

import ai.rondo.internal.csv.CsvOptions;
import ai.rondo.internal.csv.DecimalMark;
import java.util.List;
import org.apache.commons.cli.Option;

/** The options of every verb that reads CSV. */
final class CsvArguments {
  static final List<Option> OPTIONS =
      List.of(
          Verb.option(
              "columns",
              "A,B",
              "the CSV columns to read, by name or number (default: all that hold numbers)"),
          Verb.option(
              "delimiter",
              "CHAR",
              "what separates CSV cells: a character, or \"tab\" (default: detected)"),
          Verb.option("decimal", "point|comma", "the decimal mark in CSV (default: detected)"),
          Verb.option(
              "header", "yes|no", "whether the CSV has a row of names (default: detected)"));

  private CsvArguments() {}

  static CsvOptions parse(Arguments arguments) {
    return new CsvOptions(
        arguments.list("columns"),
        arguments.text("delimiter").map(CsvArguments::delimiter),
        arguments
            .text("decimal")
            .map(
                given ->
                    arguments.choice("decimal", "point", "comma").equals("point")
                        ? DecimalMark.POINT
                        : DecimalMark.COMMA),
        arguments
            .text("header")
            .map(given -> arguments.choice("header", "yes", "no").equals("yes")));
  }

  private static char delimiter(String text) {
    if (text.equals("tab")) {
      return '\t';
    }
    if (!text.matches("[^\"\\r\\n]")) {
      throw new UsageException(
          "--delimiter is \"" + text + "\", expected one character, or \"tab\"");
    }
    return text.charAt(0);
  }
}

package ai.rondo.cli;

import ai.rondo.data.CsvOptions;
import ai.rondo.data.Missing;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.cli.Option;

/** The options of every verb that reads CSV. */
final class CsvArguments {
  /** How a file is written. */
  static final List<Option> SPELLING =
      List.of(
          Verb.option(
              "delimiter",
              "CHAR",
              "what separates CSV cells: a character, or \"tab\" (default: detected)"),
          Verb.option("decimal", "point|comma", "the decimal mark in CSV (default: detected)"),
          Verb.option(
              "header", "yes|no", "whether the CSV has a row of names (default: detected)"));

  /** Which of its cells are read, and in what order. */
  static final List<Option> CONTENT =
      List.of(
          Verb.option(
              "columns",
              "A,B",
              "the CSV columns to read, by name or number (default: all that hold numbers)"),
          Verb.option(
              "missing",
              "refuse|fill|drop",
              "for a missing value: stop, repeat the last one, or drop the row (default: refuse,"
                  + " but fill for a series to train on or forecast)"),
          Verb.option(
              "series",
              "COLUMN",
              "the column that tells several series apart, or none (default: detected)"),
          Verb.option(
              "date-column",
              "NAME|none",
              "the dates that order the rows, or their parts as A,B (default: detected)"),
          Verb.option(
              "dates",
              "day-first|month-first|year-first",
              "how to read 01/02/03 (default: detected)"));

  static final List<Option> OPTIONS = Verb.join(CONTENT, SPELLING);

  private CsvArguments() {}

  static CsvOptions parse(Arguments arguments, Terminal terminal) {
    CsvOptions options =
        CsvOptions.defaults().withNotes(terminal::note).withColumns(arguments.list("columns"));
    if (arguments.has("missing")) {
      String missing = arguments.choice("missing", "refuse", "fill", "drop");
      options = options.withMissing(Missing.valueOf(missing.toUpperCase(Locale.ROOT)));
    }
    Optional<String> series = arguments.text("series");
    if (series.isPresent()) {
      options =
          series.get().equals("none")
              ? options.withOneSeries()
              : options.withSeriesColumn(series.get());
    }
    Optional<String> delimiter = arguments.text("delimiter");
    if (delimiter.isPresent()) {
      options = options.withDelimiter(delimiter(delimiter.get()));
    }
    if (arguments.has("decimal")) {
      boolean point = arguments.choice("decimal", "point", "comma").equals("point");
      options = options.withDecimalMark(point ? '.' : ',');
    }
    if (arguments.has("header")) {
      options = options.withHeader(arguments.choice("header", "yes", "no").equals("yes"));
    }
    if (arguments.has("dates")) {
      String order = arguments.choice("dates", "day-first", "month-first", "year-first");
      options =
          order.equals("year-first")
              ? options.withYearFirst()
              : options.withDayFirst(order.equals("day-first"));
    }
    Optional<String> dates = arguments.text("date-column");
    if (dates.isPresent()) {
      options =
          dates.get().equals("none") ? options.withoutDates() : options.withDateColumn(dates.get());
    }
    return options;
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

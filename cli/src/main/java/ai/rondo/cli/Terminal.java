package ai.rondo.cli;

import ai.rondo.error.FileAccessException;
import ai.rondo.internal.cases.Printable;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Where a verb writes: results to standard output, everything else to standard error. Each call
 * writes one line with control characters escaped, so a name from a model cannot steer the
 * terminal.
 *
 * @param out standard output
 * @param err standard error, which a progress bar may use directly
 * @param isWatched whether standard error is a terminal, and so can show such a bar
 * @param showsOutput whether standard output is a terminal
 */
record Terminal(
    PrintStream out, PrintStream err, BooleanSupplier isWatched, BooleanSupplier showsOutput) {
  private static final int WIDEST_COLUMN = 60;

  Terminal(PrintStream out, PrintStream err) {
    this(out, err, () -> false);
  }

  Terminal(PrintStream out, PrintStream err, BooleanSupplier areTerminals) {
    this(out, err, areTerminals, areTerminals);
  }

  /** Prints a line of the result. */
  void print(String line) {
    out.println(Printable.of(line));
  }

  /** Prints a line of CSV, which keeps every character unless it goes to a terminal. */
  void csv(String line) {
    String escaped = Printable.of(line);
    out.println(escaped.equals(line) || showsOutput.getAsBoolean() ? escaped : line);
  }

  /** Fails if a line of the result has been lost. */
  void requireOutput() {
    if (out.checkError()) {
      throw new FileAccessException("cannot write to standard output");
    }
  }

  /** Tells the user something that is not part of the result. */
  void note(String line) {
    err.println(Printable.of("note: " + FlagNames.translate(line)));
  }

  /** Reports an error, whose further lines are indented. */
  void error(String message) {
    String prefix = "rondo: ";
    for (String line : FlagNames.translate(message).lines().toList()) {
      err.println(prefix + Printable.of(line));
      prefix = "  ";
    }
  }

  /** Prints rows of cells in aligned columns. */
  void table(List<List<String>> rows) {
    aligned(rows).forEach(out::println);
  }

  /** Returns the lines of a {@link #table}. */
  static List<String> aligned(List<List<String>> rows) {
    List<List<String>> cells =
        rows.stream().map(row -> row.stream().map(Printable::of).toList()).toList();
    int[] widths = new int[cells.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : cells) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], Math.min(row.get(i).length(), WIDEST_COLUMN));
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : cells) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        line.append("  ")
            .append(row.get(i))
            .append(" ".repeat(Math.max(0, widths[i] - row.get(i).length())));
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }
}

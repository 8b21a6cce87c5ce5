package ai.rondo.cli;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Runs command lines in this JVM. */
final class Commands {
  record Result(int code, String out, String err) {
    /** Returns the cells of the CSV on standard output, header first. */
    List<List<String>> rows() {
      if (code != 0) {
        throw new AssertionError(err);
      }
      return out.lines().map(line -> List.of(line.split(",", -1))).toList();
    }

    /** Returns the last cell of each row under the header. */
    double[] values() {
      return rows().stream()
          .skip(1)
          .mapToDouble(row -> Double.parseDouble(row.get(row.size() - 1)))
          .toArray();
    }
  }

  private Commands() {}

  /** Runs a command line, in which {@code @} stands for a folder. */
  static Result run(Path folder, String line) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int code =
        Main.run(
            Arrays.stream(line.split(" ", -1))
                .map(word -> word.replace("@", folder + "/"))
                .toList(),
            new Terminal(
                new PrintStream(out, true, StandardCharsets.UTF_8),
                new PrintStream(err, true, StandardCharsets.UTF_8)));
    return new Result(
        code, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }
}

package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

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

    /** Returns the validation loss of each epoch that was printed. */
    List<Double> validationLosses() {
      assertThat(code).as(err).isZero();
      return Pattern.compile("validation (\\S+)")
          .matcher(out)
          .results()
          .map(match -> Double.valueOf(match.group(1)))
          .toList();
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
    return run(folder, line, false);
  }

  /** Does the same, as if somebody watched the terminal or not. */
  static Result run(Path folder, String line, boolean watched) {
    return run(
        Arrays.stream(line.split(" ", -1)).map(word -> word.replace("@", folder + "/")).toList(),
        watched);
  }

  /** Runs these words, and keeps the two streams apart. */
  static Result run(List<String> words, boolean watched) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int code = Main.run(words, new Terminal(printing(out), printing(err), () -> watched));
    return new Result(
        code, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }

  /** Runs these words, and appends what both streams print to one. Returns the exit code. */
  static int runInto(ByteArrayOutputStream printed, Object... words) {
    PrintStream stream = printing(printed);
    return Main.run(
        Arrays.stream(words).map(String::valueOf).toList(), new Terminal(stream, stream));
  }

  /** Runs these words, checks the exit code, and returns what both streams printed. */
  static String expect(int code, Object... words) {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    int actual = runInto(printed, words);
    String text = printed.toString(StandardCharsets.UTF_8);
    assertThat(actual).as("%s%n%s", List.of(words), text).isEqualTo(code);
    return text;
  }

  private static PrintStream printing(ByteArrayOutputStream bytes) {
    return new PrintStream(bytes, true, StandardCharsets.UTF_8);
  }
}

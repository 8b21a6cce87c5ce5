package ai.rondo.cli;

import ai.rondo.error.RondoException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.cli.Option;

/**
 * One thing that the command can do. {@link Main} lists them.
 *
 * @param name the word that selects it
 * @param synopsis what follows the name in the usage line, such as {@code MODEL [options]}
 * @param summary one sentence on what it does
 * @param options its options, apart from {@code --help} and {@code --debug}
 */
record Verb(String name, String synopsis, String summary, List<Option> options, Action action) {
  /** The exit code of success. */
  static final int SUCCESS = 0;

  /** The exit code when a comparison failed. */
  static final int MISMATCH = 1;

  /** The exit code for bad usage or bad input. */
  static final int BAD_INPUT = 2;

  interface Action {
    /**
     * Does the work and returns the exit code. For bad input it throws a {@link RondoException}.
     */
    int run(Arguments arguments, Terminal terminal);
  }

  /** Joins groups of options. */
  @SafeVarargs
  static List<Option> join(List<Option>... groups) {
    List<Option> all = new ArrayList<>();
    for (List<Option> group : groups) {
      all.addAll(group);
    }
    return all;
  }

  /** Declares {@code --name}. */
  static Option flag(String name, String description) {
    return Option.builder().longOpt(name).desc(description).get();
  }

  /** Declares {@code --name FILE}, or {@code --name NAME=FILE}, for a file that is read. */
  static Option reads(String name, String value, String description) {
    return new FileOption(FileGuard.Access.READ, name, value, description);
  }

  /** Declares {@code --name FILE}, for a file that is written. */
  static Option writes(String name, String description) {
    return new FileOption(FileGuard.Access.WRITE, name, "FILE", description);
  }

  /** Declares {@code --name VALUE}, where the value is not a path. */
  static Option option(String name, String value, String description) {
    return Option.builder().longOpt(name).hasArg().argName(value).desc(description).get();
  }
}

package ai.rondo.cli;

import ai.rondo.cli.FileGuard.Access;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;

/**
 * A parsed command line, whose accessors throw {@link UsageException} for a bad value. Every path
 * that it hands out has passed its {@link FileGuard}.
 */
final class Arguments {
  private final CommandLine line;
  private final FileGuard guard = new FileGuard();
  private final Set<String> fileOptions = new HashSet<>();

  private Arguments(CommandLine line, List<Option> declared) {
    this.line = line;
    for (Option option : declared) {
      if (option instanceof FileOption file) {
        fileOptions.add(file.getLongOpt());
        all(file.getLongOpt()).forEach(value -> report(file, value));
      }
    }
  }

  /** A file that is read may follow a name and "=", and both may have "=" in them too. */
  private void report(FileOption option, String value) {
    boolean isRead = option.access == Access.READ;
    int start = 0;
    do {
      try {
        guard.add(option.access, "--" + option.getLongOpt(), Path.of(value.substring(start)));
      } catch (InvalidPathException notThePath) {
        // If this is the part that names the file, toPath reports it.
      }
      start = value.indexOf('=', start) + 1;
    } while (isRead && start > 0);
  }

  static Arguments parse(List<Option> declared, List<String> words) {
    Options options = new Options();
    declared.forEach(options::addOption);
    DefaultParser parser =
        DefaultParser.builder()
            .setAllowPartialMatching(false)
            .setStripLeadingAndTrailingQuotes(false)
            .get();
    try {
      return new Arguments(parser.parse(options, words.toArray(new String[0])), declared);
    } catch (ParseException e) {
      throw new UsageException(String.valueOf(e.getMessage()));
    }
  }

  /** Returns the guard, which a verb must tell of each file that it uses inside a folder. */
  FileGuard guard() {
    return guard;
  }

  /**
   * Returns the operands as paths, insisting on exactly one for each name. The one named {@code
   * OUT} is written, and the others are read.
   */
  List<Path> paths(String... names) {
    List<String> operands = line.getArgList();
    if (operands.size() < names.length) {
      throw new UsageException(names[operands.size()] + " is missing");
    }
    if (operands.size() > names.length) {
      throw new UsageException("unexpected argument \"" + operands.get(names.length) + "\"");
    }
    List<Path> paths = operands.stream().map(Arguments::toPath).toList();
    for (int i = 0; i < names.length; i++) {
      guard.add(names[i].equals("OUT") ? Access.WRITE : Access.READ_MODEL, names[i], paths.get(i));
    }
    return paths;
  }

  /** Returns the operands as folders to read from, insisting on at least one. */
  List<Path> folders(String name) {
    if (line.getArgList().isEmpty()) {
      throw new UsageException(name + " is missing");
    }
    return line.getArgList().stream().map(Arguments::toPath).toList();
  }

  boolean has(String option) {
    return line.hasOption(option);
  }

  /** Returns the name of the first of these options that is given. */
  Optional<String> firstGiven(List<Option> options) {
    return options.stream().map(Option::getLongOpt).filter(this::has).findFirst();
  }

  /** Refuses each of these options, with a reason that follows its name. */
  void refuse(List<Option> options, String reason) {
    firstGiven(options)
        .ifPresent(
            option -> {
              throw new UsageException("--" + option + " " + reason);
            });
  }

  /** Refuses an option unless the choice that it goes with was made. */
  void onlyWith(boolean chosen, String option, String choice) {
    if (!chosen && has(option)) {
      throw new UsageException("--" + option + " needs " + choice);
    }
  }

  /** Returns every value of an option that may be repeated. */
  List<String> all(String option) {
    String[] values = line.getOptionValues(option);
    return values == null ? List.of() : List.of(values);
  }

  /** Returns the value of an option that may be given once. */
  Optional<String> text(String option) {
    List<String> values = all(option);
    if (values.size() > 1) {
      throw new UsageException("--" + option + " is given more than once");
    }
    return values.stream().findFirst();
  }

  Optional<Path> path(String option) {
    if (has(option) && !fileOptions.contains(option)) {
      throw new IllegalStateException("declare --" + option + " with Verb.reads or Verb.writes");
    }
    return text(option).map(Arguments::toPath);
  }

  /** Returns the comma-separated items of every use of an option. */
  List<String> list(String option) {
    return all(option).stream()
        .flatMap(value -> Arrays.stream(value.split(",", -1)))
        .map(String::strip)
        .toList();
  }

  /** Returns the {@code NAME=VALUE} pairs of an option that may be repeated, in order. */
  Map<String, String> pairs(String option) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String pair : all(option)) {
      int split = pair.indexOf('=');
      if (split <= 0 || split == pair.length() - 1) {
        throw bad(option, pair, "a name, \"=\" and a value");
      }
      String name = pair.substring(0, split);
      if (pairs.put(name, pair.substring(split + 1)) != null) {
        throw new UsageException("--" + option + " names \"" + name + "\" more than once");
      }
    }
    return pairs;
  }

  /** Returns one of some words; the first is the default. */
  String choice(String option, String... choices) {
    String value = text(option).orElse(choices[0]);
    if (!List.of(choices).contains(value)) {
      throw bad(option, value, "one of " + String.join(", ", choices));
    }
    return value;
  }

  int integer(String option, int fallback, int least) {
    return text(option).map(value -> toInteger(option, value, least)).orElse(fallback);
  }

  /** Returns a finite number that is not negative. */
  double real(String option, double fallback) {
    return text(option).map(value -> toReal(option, value)).orElse(fallback);
  }

  static double toReal(String option, String value) {
    if (!value.matches("(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?")
        || Double.isInfinite(Double.parseDouble(value))) {
      throw bad(option, value, "a number that is not negative, such as 0.5 or 1e-3");
    }
    return Double.parseDouble(value);
  }

  /** Returns a time that is given in seconds. */
  Duration seconds(String option, double fallback) {
    return Duration.ofNanos(Math.round(real(option, fallback) * 1e9));
  }

  static int toInteger(String option, String value, int least) {
    long number = value.matches("-?\\d{1,10}") ? Long.parseLong(value) : Long.MIN_VALUE;
    if (number < least || number > Integer.MAX_VALUE) {
      throw bad(option, value, "a whole number from " + least + " to " + Integer.MAX_VALUE);
    }
    return (int) number;
  }

  static Path toPath(String text) {
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new UsageException("\"" + text + "\" is not a path: " + e.getReason());
    }
  }

  private static UsageException bad(String option, String value, String expected) {
    return new UsageException("--" + option + " is \"" + value + "\", expected " + expected);
  }
}

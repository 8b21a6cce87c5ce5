package ai.rondo.cli;

import ai.rondo.error.RondoException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.cli.Option;

/** The entry point: picks a verb, and turns what it throws into a message and an exit code. */
public final class Main {
  static final List<Verb> VERBS =
      List.of(
          RunVerb.VERB,
          StreamVerb.VERB,
          CheckVerb.VERB,
          ConformanceVerb.VERB,
          InspectVerb.VERB,
          ConvertVerb.VERB,
          TrainVerb.VERB,
          ForecastVerb.VERB,
          BenchVerb.VERB);

  private static final List<Option> COMMON =
      List.of(
          Verb.flag("debug", "show the stack trace of an error"),
          Verb.flag("help", "show this help"));

  private Main() {}

  /** Runs the command and exits with 0 for success, 1 for a mismatch or 2 for bad input. */
  public static void main(String[] args) {
    // The library logs why it uses scalar kernels; show that as one line.
    System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "note: %5$s%n");
    System.exit(
        run(
            List.of(args),
            new Terminal(
                utf8(FileDescriptor.out),
                utf8(FileDescriptor.err),
                Progress::errorsGoToTerminal,
                Progress::outputGoesToTerminal)));
  }

  static int run(List<String> args, Terminal terminal) {
    List<String> words = new ArrayList<>(args);
    boolean debug = words.removeIf("--debug"::equals);
    if (words.size() == 2 && words.get(0).equals("help")) {
      words.remove(0);
      words.add("--help");
    }
    Optional<Verb> verb =
        VERBS.stream().filter(v -> !words.isEmpty() && v.name().equals(words.get(0))).findFirst();
    try {
      int code =
          verb.isPresent()
              ? run(verb.get(), words.subList(1, words.size()), terminal)
              : runWithoutVerb(words, terminal);
      terminal.requireOutput();
      return code;
    } catch (UsageException e) {
      terminal.error(
          e.getMessage()
              + "\nsee \"rondo "
              + verb.map(v -> v.name() + " ").orElse("")
              + "--help\"");
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError e) {
      terminal.error(describe(e));
      if (debug) {
        StringWriter trace = new StringWriter();
        e.printStackTrace(new PrintWriter(trace));
        terminal.error(trace.toString().replace("\n\t", "\n  "));
      }
    }
    return Verb.BAD_INPUT;
  }

  private static int run(Verb verb, List<String> words, Terminal terminal) {
    List<Option> options = Verb.join(verb.options(), COMMON);
    if (!words.contains("--help") && !words.contains("-h")) {
      return verb.action().run(Arguments.parse(options, words), terminal);
    }
    terminal.print("usage: rondo " + verb.name() + " " + verb.synopsis());
    terminal.print("");
    terminal.print(verb.summary());
    terminal.print("");
    terminal.table(
        options.stream()
            .map(
                option ->
                    List.of(
                        "--"
                            + option.getLongOpt()
                            + (option.hasArg() ? " " + option.getArgName() : ""),
                        option.getDescription()))
            .toList());
    return Verb.SUCCESS;
  }

  private static int runWithoutVerb(List<String> words, Terminal terminal) {
    String verbs = VERBS.stream().map(Verb::name).collect(Collectors.joining(", "));
    if (words.isEmpty()) {
      throw new UsageException("a verb is missing, expected one of " + verbs);
    }
    switch (words.get(0)) {
      case "--version" ->
          terminal.print(
              "rondo "
                  + Objects.requireNonNullElse(
                      Main.class.getPackage().getImplementationVersion(), "(unpackaged)"));
      case "--help", "-h", "help" -> {
        terminal.print("usage: rondo VERB [arguments]");
        terminal.print("       rondo VERB --help");
        terminal.print("       rondo --version");
        terminal.print("");
        terminal.table(VERBS.stream().map(verb -> List.of(verb.name(), verb.summary())).toList());
        terminal.print("");
        terminal.print("Exit codes: 0 success, 1 a comparison failed, 2 bad usage or bad input.");
      }
      default ->
          throw new UsageException(
              "unknown verb \"" + words.get(0) + "\", expected one of " + verbs);
    }
    return Verb.SUCCESS;
  }

  private static String describe(Throwable problem) {
    if (problem instanceof RondoException) {
      return String.valueOf(problem.getMessage());
    }
    if (problem instanceof OutOfMemoryError) {
      return "out of memory; give Java more, for example with JAVA_OPTS=-Xmx8g";
    }
    return "internal error: " + problem + "\n--debug shows where";
  }

  private static PrintStream utf8(FileDescriptor descriptor) {
    return new PrintStream(new FileOutputStream(descriptor), true, StandardCharsets.UTF_8);
  }
}

package ai.rondo.benchmark;

import ai.rondo.Session;
import ai.rondo.error.RondoException;
import ai.rondo.internal.cases.CaseFiles;
import ai.rondo.internal.cases.Printable;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.timing.Latency;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the rows, each in a JVM of its own, prints the table and draws the chart. */
public final class Benchmarks {
  private static final String VECTOR_MODULE = "--add-modules=jdk.incubator.vector";
  private static final long TURN_MILLIS = 50;
  private static final int COLD_STARTS = 5;
  private static final Options OPTIONS =
      new Options()
          .addOption(
              null,
              "models",
              true,
              "a folder of backend-test cases; cold start needs silero_vad_v6 among them")
          .addOption(null, "python", true, "a Python with torch and numpy, for the training rows")
          .addOption(null, "rows", true, "only the rows whose id contains this regular expression")
          .addOption(null, "seconds", true, "how long to measure each row (default: 2)")
          .addOption(
              null,
              "warm-up",
              true,
              "the longest wait for the JIT compiler, in seconds (default: 10)")
          .addOption(null, "chart", true, "where to write the SVG chart")
          .addOption(null, "list", false, "list the rows' ids")
          .addOption(null, "help", false, "show this help");

  private final PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
  private final CommandLine line;
  private final Predicate<String> wanted;
  private final String models;
  private final String python;
  private final List<Outcome> outcomes = new ArrayList<>();

  private Benchmarks(CommandLine line) {
    this.line = line;
    wanted = Pattern.compile(line.getOptionValue("rows", "")).asPredicate();
    models = line.getOptionValue("models", "");
    python = line.getOptionValue("python", "");
  }

  /** Exits with 1 if a row could not be measured, and with 2 for bad usage. */
  public static void main(String[] args) throws IOException, RunnerException {
    try {
      System.exit(new Benchmarks(new DefaultParser().parse(OPTIONS, args)).run() ? 0 : 1);
    } catch (ParseException | IllegalArgumentException | RondoException e) {
      System.err.println("benchmark: " + e.getMessage() + "; see --help");
      System.exit(2);
    }
  }

  private boolean run() throws IOException, RunnerException {
    if (line.hasOption("help")) {
      OPTIONS
          .getOptions()
          .forEach(
              option -> out.printf("--%-9s%s%n", option.getLongOpt(), option.getDescription()));
      return true;
    }
    List<Row> rows =
        Rows.all(models, python).stream().filter(row -> wanted.test(row.id())).toList();
    Path silero = Path.of(models, "silero_vad_v6", CaseFiles.MODEL);
    List<String> extras =
        Stream.of("stream/allocation", "cold/silero")
            .filter(wanted)
            .filter(id -> id.startsWith("stream") || Files.exists(silero))
            .toList();
    if (rows.isEmpty() && extras.isEmpty()) {
      throw new IllegalArgumentException("no row matches");
    }
    if (line.hasOption("list")) {
      Stream.concat(rows.stream().map(Row::id), extras.stream()).forEach(out::println);
      return true;
    }
    String setting =
        "JDK "
            + Runtime.version()
            + "; kernels: "
            + Session.open(new Layer("RNN", 1, 1, 1).model()).kernels();
    out.println(setting + "\n\n" + Report.TABLE_HEAD);
    rows.forEach(this::measure);
    boolean complete = outcomes.size() == rows.size();
    if (extras.contains("cold/silero")) {
      coldStart(silero.toString());
    }
    Report.realMean(outcomes).ifPresent(mean -> out.println("\n" + mean));
    if (extras.contains("stream/allocation")) {
      RunResult result =
          runner(
                  jmh(StreamBenchmark.class)
                      .addProfiler(GCProfiler.class)
                      .warmupIterations(3)
                      .warmupTime(TimeValue.seconds(1))
                      .measurementIterations(2)
                      .measurementTime(TimeValue.seconds(1))
                      .build())
              .runSingle();
      out.printf(
          Locale.ROOT,
          "%nA warm stream step into the caller's buffers allocates %.3f bytes.%n",
          result.getSecondaryResults().get("gc.alloc.rate.norm").getScore());
    }
    if (line.hasOption("chart")) {
      AtomicFile.write(
          Path.of(line.getOptionValue("chart")),
          Report.chart("Rondo's speed-up on one thread. " + setting, outcomes)
              .getBytes(StandardCharsets.UTF_8));
    }
    return complete;
  }

  private void measure(Row row) {
    int pairs = (int) Math.max(1, millis("seconds", "2") / (2 * TURN_MILLIS));
    TimeValue turn = TimeValue.milliseconds(TURN_MILLIS);
    try {
      RunResult result =
          runner(
                  jmh(DuelBenchmark.class)
                      .param("row", row.id())
                      .param("models", models)
                      .param("python", python)
                      .param("warmUpMillis", Long.toString(millis("warm-up", "10")))
                      .warmupIterations(2)
                      .warmupTime(turn)
                      .measurementIterations(2 * pairs)
                      .measurementTime(turn)
                      .build())
              .runSingle();
      record(
          Outcome.of(
              row,
              result.getAggregatedResult().getIterationResults().stream()
                  .mapToDouble(iteration -> iteration.getPrimaryResult().getScore() / row.repeats())
                  .toArray()));
    } catch (RunnerException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      out.println(
          "| "
              + Printable.of(
                  row.work()
                      + " | failed: "
                      + (cause.getSuppressed().length > 0 ? cause.getSuppressed()[0] : cause))
              + " |");
    }
  }

  private void coldStart(String model) throws IOException {
    double[] turns = new double[2 * COLD_STARTS];
    for (int i = 0; i < turns.length; i++) {
      turns[i] = freshJvm(i % 2 == 0 ? "rondo" : Rows.ONNXRUNTIME, model);
    }
    record(
        Outcome.of(
            new Row(
                "cold/silero",
                "silero_vad_v6, opening and first result in a fresh JVM",
                Rows.ONNXRUNTIME,
                0.5),
            turns));
    out.println(
        "\nIn a fresh JVM, Silero comes within 20% of full speed after "
            + Latency.format(freshJvm("rondo", model, "full-speed"))
            + " of calls.");
  }

  private void record(Outcome outcome) {
    outcomes.add(outcome);
    out.println(Report.line(outcome));
  }

  private long millis(String option, String fallback) {
    return Math.round(1000 * Double.parseDouble(line.getOptionValue(option, fallback)));
  }

  /** What the forks print goes to standard error, so that standard output is the table alone. */
  private static Runner runner(org.openjdk.jmh.runner.options.Options options) {
    return new Runner(
        options, OutputFormatFactory.createFormatInstance(System.err, VerboseMode.SILENT));
  }

  private static ChainedOptionsBuilder jmh(Class<?> benchmark) {
    return new OptionsBuilder()
        .include(benchmark.getName())
        .forks(1)
        .jvmArgs(VECTOR_MODULE)
        .mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .verbosity(VerboseMode.SILENT)
        .shouldFailOnError(true);
  }

  private static double freshJvm(String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                VECTOR_MODULE,
                "-cp",
                System.getProperty("java.class.path"),
                ColdStart.class.getName()));
    command.addAll(List.of(arguments));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    List<String> lines =
        new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
            .lines()
            .toList();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException("a cold start failed: " + lines);
    }
    return Double.parseDouble(lines.get(lines.size() - 1));
  }
}

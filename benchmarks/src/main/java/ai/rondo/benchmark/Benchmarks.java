package ai.rondo.benchmark;

import ai.rondo.error.RondoException;
import ai.rondo.internal.cases.CaseFiles;
import ai.rondo.internal.file.AtomicFile;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.openjdk.jmh.runner.RunnerException;

/** Measures every row in every column, prints the table and draws the chart. */
public final class Benchmarks {
  private static final String COLD_START = "cold/silero";
  private static final String ALLOCATION = "stream/allocation";
  private static final Options OPTIONS =
      new Options()
          .addOption(
              null,
              "models",
              true,
              "folders of backend-test cases, with commas between; the Silero rows need"
                  + " silero_vad_v6 among them")
          .addOption(null, "python", true, "a Python with torch and numpy, for the training rows")
          .addOption(null, "jdks", true, "the JDKs' homes, with commas between (default: this one)")
          .addOption(
              null, "kernels", true, "native or java, for those columns only (default: both)")
          .addOption(null, "rows", true, "only the rows whose id contains this regular expression")
          .addOption(null, "seconds", true, "how long to measure each cell (default: 1)")
          .addOption(
              null,
              "warm-up",
              true,
              "the longest wait for the JIT compiler, in seconds (default: 10)")
          .addOption(null, "chart", true, "where to write the SVG chart of the first column")
          .addOption(null, "list", false, "list the rows' ids")
          .addOption(null, "help", false, "show this help");

  private final PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
  private final CommandLine options;
  private final Predicate<String> wanted;
  private final Forks forks;
  private final List<Column> columns = new ArrayList<>();
  private final List<Line> lines = new ArrayList<>();
  private boolean complete = true;

  private Benchmarks(CommandLine options) {
    this.options = options;
    wanted = Pattern.compile(options.getOptionValue("rows", "")).asPredicate();
    forks =
        new Forks(
            options.getOptionValue("models", ""),
            options.getOptionValue("python", ""),
            millis("seconds", "1"),
            millis("warm-up", "10"));
    for (String home :
        options.getOptionValue("jdks", System.getProperty("java.home")).split(",", -1)) {
      for (String kernels : options.getOptionValue("kernels", "native,java").split(",", -1)) {
        if (!List.of("native", "java").contains(kernels)) {
          throw new IllegalArgumentException(
              "--kernels is " + kernels + ", expected native or java");
        }
        columns.add(new Column(Path.of(home), kernels.equals("native")));
      }
    }
  }

  /** Exits with 1 if a row could not be measured, and with 2 for bad usage. */
  public static void main(String[] args) throws RunnerException {
    try {
      System.exit(new Benchmarks(new DefaultParser().parse(OPTIONS, args)).run() ? 0 : 1);
    } catch (ParseException | IllegalArgumentException | UncheckedIOException | RondoException e) {
      System.err.println("benchmark: " + e.getMessage() + "; see --help");
      System.exit(2);
    }
  }

  private boolean run() throws RunnerException {
    if (options.hasOption("help")) {
      for (Option option : OPTIONS.getOptions()) {
        out.printf("--%-9s%s%n", option.getLongOpt(), option.getDescription());
      }
      return true;
    }
    List<Row> rows =
        Rows.all(forks.models(), forks.python()).stream()
            .filter(row -> wanted.test(row.id()))
            .toList();
    Optional<Path> silero =
        ModelRows.silero(forks.models()).filter(folder -> wanted.test(COLD_START));
    List<String> ids = new ArrayList<>(rows.stream().map(Row::id).toList());
    silero.ifPresent(folder -> ids.add(COLD_START));
    if (wanted.test(ALLOCATION)) {
      ids.add(ALLOCATION);
    }
    if (ids.isEmpty()) {
      throw new IllegalArgumentException("no row matches");
    }
    if (options.hasOption("list")) {
      ids.forEach(out::println);
      return true;
    }

    List<Column.Description> descriptions = columns.stream().map(Column::describe).toList();
    descriptions.forEach(column -> out.println("- " + column.title() + ": " + column.details()));
    List<String> titles = descriptions.stream().map(Column.Description::title).toList();
    out.println("\n" + new Table(columns).head(titles));
    measure(rows);
    silero.ifPresent(
        folder -> ColdStart.measure(folder.resolve(CaseFiles.MODEL), columns).forEach(this::print));
    if (ids.contains(ALLOCATION)) {
      out.printf(
          Locale.ROOT,
          "%nA warm stream step into the caller's buffers allocates %.3f bytes.%n",
          Forks.bytesPerStep(columns.get(0)));
    }
    if (options.hasOption("chart")) {
      String title = "Rondo's speed-up on one thread: " + titles.get(0);
      String chart = Chart.of(title, lines, columns.get(0));
      AtomicFile.write(
          Path.of(options.getOptionValue("chart")), chart.getBytes(StandardCharsets.UTF_8));
    }
    return complete;
  }

  private void measure(List<Row> rows) {
    List<Row> models = rows.stream().filter(row -> row.id().startsWith(ModelRows.GROUP)).toList();
    List<Line> modelLines = new ArrayList<>();
    for (Row row : rows) {
      Line line = measure(row);
      print(line);
      if (models.contains(row)) {
        modelLines.add(line);
        if (modelLines.size() == models.size()) {
          print(Line.meanOf(modelLines, "Geometric mean of those " + models.size() + " models"));
        }
      }
    }
  }

  private Line measure(Row row) {
    Map<Column, Outcome> outcomes = new LinkedHashMap<>();
    for (Column column : columns) {
      if (column.nativeKernels() || !row.traits().contains(Row.Trait.NATIVE_ONLY)) {
        try {
          outcomes.put(column, forks.duel(row, column));
        } catch (RunnerException e) {
          Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
          Throwable reason = cause.getSuppressed().length > 0 ? cause.getSuppressed()[0] : cause;
          System.err.println("benchmark: " + row.id() + " failed: " + reason);
          complete = false;
        }
      }
    }
    return new Line(row.work(), row.against(), outcomes);
  }

  private void print(Line line) {
    lines.add(line);
    out.println(new Table(columns).line(line));
  }

  private long millis(String option, String fallback) {
    return Math.round(1000 * Double.parseDouble(options.getOptionValue(option, fallback)));
  }
}

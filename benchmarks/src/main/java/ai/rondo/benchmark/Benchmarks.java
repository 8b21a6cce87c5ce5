package ai.rondo.benchmark;

import ai.rondo.error.RondoException;
import ai.rondo.internal.cases.CaseFiles;
import ai.rondo.internal.file.AtomicFile;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;

/** Measures every row in every column, prints the table and draws the chart. */
public final class Benchmarks {

  private static final String ALLOCATION = "stream/allocation";
  private static final Options OPTIONS =
      new Options()
          .addOption(
              null,
              "mode",
              true,
              "table (the default), targets for the short table's rows only, operators for every"
                  + " operator, or models for every model through run, a stream and stepAll")
          .addOption(
              null,
              "models",
              true,
              "folders of backend-test cases, with commas between; the Silero rows need"
                  + " silero_vad_v6 among them")
          .addOption(null, "python", true, "a Python with torch and numpy, for the training rows")
          .addOption(null, "openvino", true, "the folder of OpenVINO's libraries, to time it too")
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
  private final String mode;
  private final Predicate<String> wanted;
  private final Forks forks;
  private final List<Column> columns = new ArrayList<>();
  private final List<Line> lines = new ArrayList<>();
  private boolean complete = true;

  private Benchmarks(CommandLine options) {
    this.options = options;
    mode = options.getOptionValue("mode", "table");
    wanted =
        Pattern.compile(options.getOptionValue("rows", ""))
            .asPredicate()
            .and(id -> !mode.equals("targets") || Targets.ROWS.matcher(id).matches());
    forks =
        new Forks(
            options.getOptionValue("models", ""),
            options.getOptionValue("python", ""),
            options.getOptionValue("openvino", ""),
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
  public static void main(String[] args) {
    try {
      System.exit(new Benchmarks(new DefaultParser().parse(OPTIONS, args)).run(args) ? 0 : 1);
    } catch (ParseException | IllegalArgumentException | UncheckedIOException | RondoException e) {
      System.err.println("benchmark: " + e.getMessage() + "; see --help");
      System.exit(2);
    }
  }

  private boolean run(String[] args) {
    if (options.hasOption("help")) {
      for (Option option : OPTIONS.getOptions()) {
        out.printf("--%-9s%s%n", option.getLongOpt(), option.getDescription());
      }
      return true;
    }
    List<Row> rows = rows();
    boolean survey = mode.equals("operators") || mode.equals("models");
    Optional<Path> silero =
        ModelRows.silero(forks.models()).filter(folder -> !survey && wanted.test(ColdStart.ID));
    List<String> ids = new ArrayList<>(rows.stream().map(Row::id).toList());
    silero.ifPresent(folder -> ids.add(ColdStart.ID));
    if (!survey && wanted.test(ALLOCATION)) {
      ids.add(ALLOCATION);
    }
    if (ids.isEmpty()) {
      throw new IllegalArgumentException(
          mode.equals("models") && forks.models().isEmpty()
              ? "--mode models needs --models"
              : "no row matches");
    }
    if (options.hasOption("list")) {
      ids.forEach(out::println);
      return true;
    }

    if (!forks.openVino().isEmpty()) {
      Objects.requireNonNull(OpenVino.library(forks.openVino()));
    }
    if (survey) {
      for (Column column : columns) {
        Column.Description description = column.describe();
        out.println("\n- " + description.title() + ": " + description.details() + "\n");
        complete &= column.run(InColumn.class, List.of(args));
      }
      return complete;
    }

    List<Column.Description> descriptions = columns.stream().map(Column::describe).toList();
    descriptions.forEach(column -> out.println("- " + column.title() + ": " + column.details()));
    List<String> titles = descriptions.stream().map(Column.Description::title).toList();
    List<SideTable> sideTables =
        List.of(new ProviderRows(), new PrecisionRows(forks.models(), forks.openVino()));
    List<Row> main = new ArrayList<>(rows);
    sideTables.forEach(table -> main.removeAll(rowsOf(table, rows)));
    for (Row row : main) {
      measure(row, columns, forks::duel).ifPresent(line -> print(line, titles));
    }
    silero.ifPresent(
        folder ->
            ColdStart.measure(folder.resolve(CaseFiles.MODEL), columns)
                .forEach(line -> print(line, titles)));
    List<String> targets = Targets.of(lines, columns, ModelRows.idsByFolder(forks.models()));
    if (!targets.isEmpty()) {
      out.println("\n| work | against | " + String.join(" | ", titles) + " |");
      out.println("|---|---|" + "--:|".repeat(titles.size()));
      targets.forEach(out::println);
    }
    columns.stream()
        .filter(Column::nativeKernels)
        .findFirst()
        .ifPresent(
            column -> sideTables.forEach(table -> print(table, rowsOf(table, rows), column)));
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

  private static List<Row> rowsOf(SideTable table, List<Row> rows) {
    return rows.stream().filter(row -> row.id().startsWith(table.group())).toList();
  }

  private void print(SideTable table, List<Row> rows, Column column) {
    List<Line> measured = new ArrayList<>();
    if (!rows.isEmpty()) {
      out.println("\n" + table.head());
    }
    for (Row row : rows) {
      for (Line line : measure(row, List.of(column), forks::duel).stream().toList()) {
        measured.add(line);
        out.println(table.line(line, column));
      }
    }
    table.summary(measured, column).forEach(out::println);
  }

  private List<Row> rows() {
    List<Row> all =
        switch (mode) {
          case "table", "targets" -> Rows.all(forks.models(), forks.python(), forks.openVino());
          case "operators" -> OperatorLine.rows();
          case "models" -> Rows.ofModels(forks.models(), forks.openVino());
          default ->
              throw new IllegalArgumentException(
                  "--mode is " + mode + ", expected table, targets, operators or models");
        };
    return all.stream().filter(row -> wanted.test(row.id())).toList();
  }

  /** The main class of the JVM in which one column's survey runs. */
  static final class InColumn {
    private InColumn() {}

    public static void main(String[] args) throws ParseException {
      System.exit(new Benchmarks(new DefaultParser().parse(OPTIONS, args)).survey() ? 0 : 1);
    }
  }

  /** Measures all rows in this JVM, and prints them with the lowest speed-up first. */
  private boolean survey() {
    Survey survey = new Survey(forks.millis(), forks.warmUpMillis());
    Column here = new Column(Path.of(System.getProperty("java.home")), true);
    for (Row row : rows()) {
      measure(row, List.of(here), (each, column) -> survey.duel(each)).ifPresent(lines::add);
    }
    lines.sort(Comparator.comparingDouble(line -> line.in(here).speedUp()));
    List<String> peers =
        forks.openVino().isEmpty() ? List.of() : List.of(Rows.PINNED, Rows.OPENVINO);
    Table table = new Table(List.of(here), peers);
    out.println(table.head(List.of("speed-up")));
    lines.forEach(line -> out.println(table.line(line)));
    return complete;
  }

  private Optional<Line> measure(
      Row row, List<Column> where, BiFunction<Row, Column, Outcome> timer) {
    Map<Column, Outcome> outcomes = new LinkedHashMap<>();
    for (Column column : where) {
      if (column.nativeKernels() || !row.traits().contains(Row.Trait.NATIVE_ONLY)) {
        try {
          Optional<Outcome> outcome = row.measure(each -> timer.apply(each, column));
          if (outcome.isEmpty()) {
            return Optional.empty();
          }
          outcomes.put(column, outcome.get());
        } catch (RuntimeException e) {
          System.err.println("benchmark: " + row.id() + " failed: " + e);
          complete = false;
        }
      }
    }
    return Optional.of(new Line(row.id(), row.work(), outcomes));
  }

  private Table table() {
    List<String> peers = List.of(Rows.ONNXRUNTIME, Rows.PINNED, Rows.OPENVINO);
    return new Table(columns, forks.openVino().isEmpty() ? peers.subList(0, 2) : peers);
  }

  private void print(Line line, List<String> titles) {
    if (lines.isEmpty()) {
      out.println("\n" + table().head(titles));
    }
    lines.add(line);
    out.println(table().line(line));
  }

  private long millis(String option, String fallback) {
    return Math.round(1000 * Double.parseDouble(options.getOptionValue(option, fallback)));
  }
}

package ai.rondo.benchmark;

import ai.rondo.Precision;
import ai.rondo.Session;
import ai.rondo.conformance.Comparison;
import ai.rondo.conformance.ConformanceCase;
import ai.rondo.conformance.Tolerance;
import ai.rondo.internal.timing.Latency;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The rows that time layers and models in integers, and their own table, which has the errors. */
final class PrecisionRows implements SideTable {
  private static final String GROUP = "precision/";

  private static final String FLOAT = "Rondo in float";
  private static final String BFLOAT16 = Rows.OPENVINO + " in bfloat16";
  private static final String QUANTIZED = Rows.ONNXRUNTIME + " in int8";
  private static final List<String> RIVALS =
      List.of(FLOAT, Rows.ONNXRUNTIME, Rows.PINNED, BFLOAT16, QUANTIZED);

  // A row is not timed if it is further from float than this share of an output's largest value.
  private static final double INT16_LAYER_ERROR = 5e-4;
  private static final double INT16_MODEL_ERROR = 3e-3;
  private static final double INT8_LAYER_ERROR = 2e-2;

  private static final Tolerance BFLOAT16_TOLERANCE = new Tolerance(0, 2e-2);

  private final String models;
  private final String openVino;
  private final List<Row> rows = new ArrayList<>();
  private final Map<String, DoubleSupplier> errors = new HashMap<>();

  /** Takes the arguments of {@link Rows#all}. */
  PrecisionRows(String models, String openVino) {
    this.models = models;
    this.openVino = openVino;
    for (String cell : List.of("LSTM", "GRU")) {
      addLayer(new Layer(cell, 100, 1, 256));
      addLayer(new Layer(cell, 100, 16, 128));
      addLayer(new Layer(cell, 64, 32, 512));
      addLayer(new Layer(cell, 100, 1, 250));
      addLayer(new Layer(cell, 100, 17, 131));
      addLayer(new Layer(cell, 64, 31, 500));
    }
    for (ConformanceCase found : ModelRows.cases(models)) {
      Supplier<Work> work = () -> ModelRows.work(found.folder());
      add(
          ModelRows.GROUP + found.name(),
          found.name(),
          work,
          Precision.INT16,
          INT16_MODEL_ERROR,
          Map.of(Rows.PINNED, Work::pinned));
    }
  }

  List<Row> rows() {
    return rows;
  }

  private void addLayer(Layer layer) {
    Map<String, Function<Work, Supplier<?>>> rivals = new HashMap<>();
    rivals.put(Rows.ONNXRUNTIME, Work::onnxruntime);
    Map<String, Function<Work, Supplier<?>>> in8Bits = new HashMap<>(rivals);
    if (!openVino.isEmpty()) {
      rivals.put(
          BFLOAT16,
          work ->
              new Work(work.model(), work.inputs(), work.options(), BFLOAT16_TOLERANCE)
                  .openVino(openVino, /* bfloat16= */ true));
    }
    // onnxruntime has no quantised GRU.
    if (layer.cell().equals("LSTM")) {
      in8Bits.put(QUANTIZED, work -> Work.quantized(layer).onnxruntime());
    }
    add(
        layer.id(),
        layer.title(),
        () -> new Work(layer),
        Precision.INT16,
        INT16_LAYER_ERROR,
        rivals);
    add(
        layer.id(),
        layer.title(),
        () -> new Work(layer),
        Precision.INT8,
        INT8_LAYER_ERROR,
        in8Bits);
  }

  private void add(
      String name,
      String title,
      Supplier<Work> inFloat,
      Precision precision,
      double mostError,
      Map<String, Function<Work, Supplier<?>>> peers) {
    Function<List<String>, Duel> setUp =
        rivals -> {
          Work work = inFloat.get();
          double error = error(work, precision);
          if (!(error <= mostError)) {
            throw new IllegalStateException(
                "the error is " + error + ", expected at most " + mostError);
          }
          List<Supplier<?>> sides = new ArrayList<>(List.of(work.repeating(open(work, precision))));
          rivals.forEach(rival -> sides.add(peers.getOrDefault(rival, Work::rondo).apply(work)));
          return new Duel(sides);
        };
    List<String> rivals =
        RIVALS.stream().filter(rival -> rival.equals(FLOAT) || peers.containsKey(rival)).toList();
    String id = id(precision, name);
    rows.add(Row.of(id, title + ", " + precision, rivals, setUp, Row.Trait.NATIVE_ONLY));
    errors.put(id, () -> error(inFloat.get(), precision));
  }

  private static String id(Precision precision, String name) {
    return GROUP + precision.name().toLowerCase(Locale.ROOT) + "-" + name;
  }

  private static Session open(Work work, Precision precision) {
    return Session.open(work.model(), work.options().withPrecision(precision));
  }

  /** Returns the largest error against float, as a share of its output's largest value. */
  private static double error(Work work, Precision precision) {
    return new Tolerance(0, 0)
            .compare(
                open(work, precision).run(work.inputs()),
                open(work, Precision.FLOAT).run(work.inputs()))
            .values()
            .stream()
            .mapToDouble(Comparison::relativeError)
            .max()
            .orElse(0);
  }

  @Override
  public String group() {
    return GROUP;
  }

  @Override
  public String head() {
    List<String> cells = new ArrayList<>(List.of("work", "time", "error"));
    cells.addAll(RIVALS);
    return Table.row(cells) + "\n|---|" + "--:|".repeat(cells.size() - 1);
  }

  @Override
  public String line(Line line, Column column) {
    Outcome outcome = line.in(column);
    double error = Objects.requireNonNull(errors.get(line.id())).getAsDouble();
    String time = Double.isNaN(outcome.nanos()) ? "" : Latency.format(outcome.nanos());
    return row(
        line.work(),
        time,
        error == 0 ? "0" : String.format(Locale.ROOT, "%.1e", error),
        outcome::over);
  }

  /** Returns the geometric means over the models up to the end of each folder. */
  @Override
  public List<String> summary(List<Line> lines, Column column) {
    List<String> means = new ArrayList<>();
    List<Line> timed = new ArrayList<>();
    for (List<String> folder : ModelRows.idsByFolder(models)) {
      List<String> ids = folder.stream().map(id -> id(Precision.INT16, id)).toList();
      if (timed.addAll(lines.stream().filter(line -> ids.contains(line.id())).toList())) {
        String title = "Geometric mean of the first " + timed.size() + " models, INT16";
        means.add(
            row(
                title,
                "",
                "",
                rival -> Targets.mean(timed, column, outcome -> outcome.over(rival))));
      }
    }
    return means;
  }

  private static String row(String work, String time, String error, ToDoubleFunction<String> over) {
    List<String> cells = new ArrayList<>(List.of(work, time, error));
    RIVALS.forEach(rival -> cells.add(Table.ratio(over.applyAsDouble(rival))));
    return Table.row(cells);
  }
}

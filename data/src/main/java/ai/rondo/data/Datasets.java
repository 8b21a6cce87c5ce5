package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.fit.ArrayDataset;
import ai.rondo.internal.fit.BatchLayout;
import ai.rondo.internal.fit.SequenceDataset;
import ai.rondo.internal.fit.WindowDataset;
import ai.rondo.internal.forecast.ForecastSamples;
import ai.rondo.internal.forecast.Properties;
import ai.rondo.internal.forecast.ScaleFreeNetwork;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Target;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Makes data sets for one model, with their axes in the order that it declares. A floating-point
 * state that gets no data is zeros, and any other input needs data. Each {@code with} method
 * returns a copy.
 *
 * @since 0.2.0
 */
public final class Datasets {
  private final Model model;
  private final Ports ports;
  private final ValueInfo output;
  private final Map<String, Integer> batchAxes;
  private final Consumer<String> notes;

  private Datasets(
      Model model,
      Ports ports,
      ValueInfo output,
      Map<String, Integer> batchAxes,
      Consumer<String> notes) {
    this.model = model;
    this.ports = ports;
    this.output = output;
    this.batchAxes = batchAxes;
    this.notes = notes;
  }

  /** Starts on a model, with targets for its first output. */
  public static Datasets of(Model model) {
    if (model.graph().outputs().isEmpty()) {
      throw new InvalidDataException("the model has no output to train on");
    }
    return new Datasets(
        model, Ports.of(model), model.graph().outputs().get(0), Map.of(), CsvOptions.LOG);
  }

  /** Lays the targets out for another value than the first output. */
  public Datasets withOutput(ValueInfo value) {
    return new Datasets(model, ports, value, batchAxes, notes);
  }

  /**
   * Names the axis of samples of an input, of {@code "target"} or of one of several targets, where
   * the model doesn't.
   */
  public Datasets withBatchAxis(String name, int axis) {
    if (axis < 0) {
      throw new InvalidDataException(
          "the batch axis of \"" + name + "\" is " + axis + ", expected at least 0");
    }
    Map<String, Integer> axes = new HashMap<>(batchAxes);
    axes.put(name, axis);
    return new Datasets(model, ports, output, axes, notes);
  }

  /** Sets who is told how the data is cut. */
  public Datasets withNotes(Consumer<String> listener) {
    return new Datasets(model, ports, output, batchAxes, listener);
  }

  /**
   * Returns the samples that lie along the batch axis of some arrays. An array of one element is
   * the same for every batch.
   */
  public Dataset arrays(Map<String, Tensor> inputs, Tensor target) {
    return arrays(inputs, Map.of(output.name(), Target.of(target)));
  }

  /**
   * As {@link #arrays(Map, Tensor)}, with a target for each trained value, by name. Its weights,
   * lengths and label counts are cut with it; weights [N] are one for each sample, on any axis.
   */
  public Dataset arrays(Map<String, Tensor> inputs, Map<String, Target> targets) {
    Map<BatchLayout, Target> laidOut = new LinkedHashMap<>();
    targets.forEach((name, target) -> laidOut.put(layout(name, targets.keySet()), target));
    return new ArrayDataset(inputs, laidOut, notes);
  }

  /**
   * Returns sequences of any lengths for the model's first input. Each batch is padded to its
   * longest, and the model's input of lengths is filled; padding counts for nothing in the loss.
   *
   * @param inputs each [steps, features], or [steps] for tokens
   * @param targets one for each sequence, without a batch axis; it starts with an axis of steps if
   *     the model has an output at every step
   */
  public Dataset sequences(List<Tensor> inputs, List<Tensor> targets) {
    return new SequenceDataset(layout(), inputs, targets, notes);
  }

  /**
   * Returns a window from each row of each series, for the model's first input. The target is the
   * rows after it or, if the model has an output at every step, the window moved on by the horizon.
   * Validation takes the end of each series, and training leaves out what reaches into that.
   * Targets that were filled don't count, and nor do those that the model can read in its window.
   *
   * <p>A network of {@link Forecaster#newModel} works in any units. For it, each column of each
   * series is scaled so that all weigh alike in the loss. If it knows its season, as one from
   * {@link Forecaster#newFit} does, windows may also reach beyond either end of a series.
   */
  public Dataset windows(List<Series> series, Windowing windowing) {
    windowing.requireWindows(series);
    Optional<Windowing> own = Windowing.of(model);
    if (own.isPresent() && own.get().season() > 0) {
      series.forEach(one -> RowSpacing.check(Properties.spacing(model), one));
      Windowing seasonal = windowing.withSeasonOf(own.get());
      return new ForecastSamples(
          series.stream().map(seasonal::history).toList(),
          seasonal,
          cut(windowing, Tensor.wrap(new double[0], 0, windowing.columns().size()))::inputsFor);
    }
    long least = (long) windowing.window() + windowing.horizon();
    List<Series> tooShort = series.stream().filter(one -> one.rows() < least).toList();
    if (!tooShort.isEmpty()) {
      notes.accept(
          "%d series have fewer than the %d rows of a window and its horizon, and are left out; the first is %s"
              .formatted(tooShort.size(), least, tooShort.get(0)));
    }
    boolean scales = own.isPresent();
    UnaryOperator<Tensor> scaled = scales ? ScaleFreeNetwork::inUnitsOfSpread : table -> table;
    return new WindowDataset(
        layout(),
        windowing.windows(series),
        joined(series, one -> scaled.apply(one.values(windowing.columns()))),
        joined(
            series,
            one ->
                scales
                    ? scaled.apply(one.values(windowing.targets()))
                    : one.known(windowing.targets())),
        readsAhead(windowing),
        notes);
  }

  /**
   * Tries whether a model's output at a step depends on later rows, as a bidirectional one's does.
   */
  private boolean readsAhead(Windowing windowing) {
    int width = windowing.columns().size();
    double[] rows = new double[(windowing.window() + 1) * width];
    Arrays.fill(rows, rows.length - width, rows.length, 1);
    return withNotes(note -> {})
        .cut(windowing, Tensor.wrap(rows, windowing.window() + 1, width))
        .differEarly(model, 0, 1);
  }

  /** Returns what lays out windows of a table [rows, columns] for the model, without targets. */
  WindowDataset cut(Windowing windowing, Tensor table) {
    Tensor none = Tensor.wrap(new double[0], 0, windowing.targets().size());
    return new WindowDataset(layout(), windowing.windows(List.of()), table, none, false, notes);
  }

  private static Tensor joined(List<Series> series, Function<Series, Tensor> rows) {
    List<Tensor> tables = series.stream().map(rows).toList();
    boolean alike = tables.stream().map(Tensor::type).distinct().count() == 1;
    return Slices.concatenate(
        alike ? tables : tables.stream().map(table -> table.cast(ElementType.DOUBLE)).toList());
  }

  private BatchLayout layout() {
    return new BatchLayout(ports, output, batchAxes);
  }

  /** Returns the layout for one of several trained values, whose axes may be given by name. */
  private BatchLayout layout(String name, Set<String> trained) {
    Map<String, Integer> axes = new HashMap<>(batchAxes);
    axes.keySet().removeAll(trained);
    if (!name.equals(output.name())) {
      axes.remove(BatchLayout.TARGET);
    }
    axes.computeIfAbsent(BatchLayout.TARGET, key -> batchAxes.get(name));
    ValueInfo value =
        Stream.concat(Stream.of(output), model.graph().outputs().stream())
            .filter(declared -> declared.name().equals(name))
            .findFirst()
            .orElse(ValueInfo.undeclared(name));
    return new BatchLayout(ports, value, axes);
  }
}

package ai.rondo.internal.fit;

import ai.rondo.Session;
import ai.rondo.data.Batch;
import ai.rondo.data.Dataset;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Time series cut into windows, one starting at each row. The target is the rows after a window or,
 * for a model with an output at every step, the window itself moved on by the horizon.
 */
public final class WindowDataset implements Dataset {
  private final BatchLayout layout;
  private final ValueInfo input;
  private final Windows windows;
  private final Tensor features;
  private final Tensor targets;
  private final SequenceAxes inputAxes;
  private final SequenceAxes outputAxes;
  private final boolean everyStep;
  private final boolean readsAhead;

  /**
   * Cuts series for a model's first input.
   *
   * @param features the model's input, [rows, features], one series after another
   * @param targets what it predicts, [rows, columns], with NaN for what isn't known
   * @param readsAhead whether the model could copy the targets that lie within its window
   */
  public WindowDataset(
      BatchLayout layout,
      Windows windows,
      Tensor features,
      Tensor targets,
      boolean readsAhead,
      Consumer<String> notes) {
    if (layout.inputs().isEmpty()
        || !(layout.inputs().get(0).type() instanceof ValueType.OfTensor)) {
      throw new InvalidDataException(
          "the model's inputs are " + layout.inputs() + ", expected first a tensor for the series");
    }
    this.layout = layout;
    this.input = layout.inputs().get(0);
    this.windows = windows;
    this.features = layout.converted(input.name(), features);
    this.targets = targets;
    this.readsAhead = readsAhead;
    inputAxes = layout.sequenceAxes(input, features.shape()[1]);
    outputAxes = layout.sequenceAxes(layout.output(), targets.shape()[1]);
    // An output with a batch axis and another that is open, or a window long, follows the steps.
    List<Dimension> output = Inputs.declaredAxes(layout.output());
    everyStep =
        output.size() == 3
            && (!output.get(outputAxes.time()).isFixed()
                || output.get(outputAxes.time()).size() == windows.window());
    layout.noteZeros(Set.of(input.name()), notes);
  }

  @Override
  public int size() {
    return windows.size();
  }

  @Override
  public OptionalInt fixedBatchSize() {
    return layout.fixedBatch(input);
  }

  @Override
  public Split split(int heldOut) {
    return windows.split(heldOut, targetSteps() - 1);
  }

  @Override
  public Batch batch(int[] samples) {
    int[] starts = IntStream.of(samples).map(windows::start).toArray();
    int offset = windows.window() + windows.horizon() - targetSteps();
    Tensor target = cut(targets, outputAxes, starts, offset, targetSteps());
    if (Inputs.declaredAxes(layout.output()).size() < 3) {
      target = target.reshape(starts.length, target.size() / starts.length);
    }
    double[] values = target.toDoubleArray();
    double[] weights = Arrays.stream(values).map(value -> Double.isNaN(value) ? 0 : 1).toArray();
    if (readsAhead) {
      int[] steps = stepOfEach(starts.length);
      Arrays.setAll(weights, i -> steps[i] + windows.horizon() < windows.window() ? 0 : weights[i]);
    }
    return Arrays.stream(weights).allMatch(weight -> weight == 1)
        ? new Batch(inputs(starts), target)
        : new Batch(
            inputs(starts), Target.of(target).withWeights(Tensor.wrap(weights, target.shape())));
  }

  /**
   * Returns whether a model with an output at every step gives other results before the last step,
   * for the windows that start at two rows.
   */
  public boolean differEarly(Model model, int start, int otherStart) {
    if (!everyStep || windows.horizon() >= windows.window()) {
      return false;
    }
    Session session = Session.open(model);
    int count = fixedBatchSize().orElse(1);
    List<double[]> results = new ArrayList<>();
    for (int row : new int[] {start, otherStart, start}) {
      Map<String, Tensor> outputs =
          session.run(inputs(IntStream.generate(() -> row).limit(count).toArray()));
      results.add(Objects.requireNonNull(outputs.get(layout.output().name())).toDoubleArray());
    }
    double[] first = results.get(0);
    int[] steps = stepOfEach(count);
    // A model that draws random numbers differs from itself, and shows nothing.
    return first.length == steps.length
        && Arrays.equals(first, results.get(2))
        && IntStream.range(0, steps.length)
            .filter(i -> steps[i] + 1 < windows.window())
            .anyMatch(
                i ->
                    Math.abs(results.get(1)[i] - first[i])
                        > 1e-5 * Math.max(1, Math.abs(first[i])));
  }

  /** Returns the step of each element of a batch's target. */
  private int[] stepOfEach(int samples) {
    return outputAxes.places(
        outputAxes.shape(samples, targetSteps(), targets.shape()[1]),
        (sample, step, column) -> step);
  }

  /** Returns the model's inputs for the windows that start at these rows. */
  public Map<String, Tensor> inputs(int[] starts) {
    Tensor x = cut(features, inputAxes, starts, 0, windows.window());
    if (Inputs.declaredAxes(input).size() == 2 && features.shape()[1] == 1) {
      x = x.reshape(x.shape()[0], x.size() / x.shape()[0]);
    }
    return layout.completed(Map.of(input.name(), x));
  }

  /** Returns the inputs of a model that takes windows as [N, window, columns]. */
  public Map<String, Tensor> inputsFor(Tensor x) {
    return layout.completed(Map.of(input.name(), layout.converted(input.name(), x)));
  }

  /** Returns the rows that an output predicts beyond its windows, as [count, horizon, columns]. */
  public double[] forecasts(Tensor output, int count) {
    int horizon = windows.horizon();
    int columns = targets.shape()[1];
    int within = targetSteps() - horizon;
    if (within < 0 || output.size() != (long) count * targetSteps() * columns) {
      throw new InvalidDataException(
          "the model gives "
              + output
              + " for "
              + (count == 1 ? "one window" : count + " windows")
              + ", expected "
              + horizon
              + " rows of "
              + columns
              + " columns for each; Windowing.horizon and Windowing.targets must say what it was"
              + " trained for");
    }
    int[] places =
        outputAxes.places(
            outputAxes.shape(count, targetSteps(), columns),
            (sample, step, column) ->
                step < within ? -1 : (sample * horizon + step - within) * columns + column);
    double[] values = output.toDoubleArray();
    double[] forecasts = new double[count * horizon * columns];
    for (int i = 0; i < places.length; i++) {
      if (places[i] >= 0) {
        forecasts[places[i]] = values[i];
      }
    }
    return forecasts;
  }

  private int targetSteps() {
    return everyStep ? windows.window() : windows.horizon();
  }

  /** Returns {@code length} rows from {@code offset} into each window. */
  private static Tensor cut(Tensor table, SequenceAxes axes, int[] starts, int offset, int length) {
    int columns = table.shape()[1];
    int[] shape = axes.shape(starts.length, length, columns);
    return Slices.gather(
        table,
        axes.places(
            shape, (sample, step, column) -> (starts[sample] + offset + step) * columns + column),
        shape);
  }
}

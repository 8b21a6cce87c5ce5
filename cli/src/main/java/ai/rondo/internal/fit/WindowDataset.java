package ai.rondo.internal.fit;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A time series cut into windows, one starting at each row. The target is the rows after a window
 * or, for a model with an output at every step, the window itself moved on by the horizon.
 */
public final class WindowDataset implements Dataset {
  private final BatchLayout layout;
  private final ValueInfo input;
  private final Tensor series;
  private final Tensor targets;
  private final int window;
  private final int horizon;
  private final boolean everyStep;

  /**
   * Cuts a series for a model's first input.
   *
   * @param features the model's input, [rows, features]
   * @param targets what it predicts, [rows, columns]
   * @param horizon how many rows ahead it predicts
   */
  public WindowDataset(
      BatchLayout layout, Tensor features, Tensor targets, int window, int horizon) {
    if (layout.inputs().isEmpty()
        || !(layout.inputs().get(0).type() instanceof ValueType.OfTensor declared)) {
      throw new InvalidDataException(
          "the model's inputs are " + layout.inputs() + ", expected first a tensor for the series");
    }
    this.layout = layout;
    this.input = layout.inputs().get(0);
    this.series = InputFiles.convert(features, declared.elementType());
    this.targets = targets;
    this.window = window;
    this.horizon = horizon;
    int rows = features.shape()[0];
    if (rows < (long) window + horizon) {
      throw new InvalidDataException(
          "the series has "
              + rows
              + " rows, expected at least "
              + ((long) window + horizon)
              + " for the window and the horizon");
    }
    // An output with a batch axis and another that is open, or a window long, follows the steps.
    List<Dimension> output = BatchLayout.dimensions(layout.output());
    int time = timeAxis(layout.output(), targets);
    everyStep =
        output.size() == 3 && (!output.get(time).isFixed() || output.get(time).size() == window);
  }

  @Override
  public int size() {
    return series.shape()[0] - window - horizon + 1;
  }

  @Override
  public int overlap() {
    return (everyStep ? window : horizon) - 1;
  }

  @Override
  public Batch batch(int[] samples) {
    Tensor x = cut(series, samples, 0, window, input);
    int rank = BatchLayout.dimensions(input).size();
    if (rank == 2 && series.shape()[1] == 1) {
      x = x.reshape(x.shape()[0], x.size() / x.shape()[0]);
    }
    Tensor y =
        everyStep
            ? cut(targets, samples, horizon, window, layout.output())
            : cut(targets, samples, window, horizon, layout.output());
    if (BatchLayout.dimensions(layout.output()).size() < 3) {
      y = y.reshape(samples.length, y.size() / samples.length);
    }
    return new Batch(layout.completed(Map.of(input.name(), x), samples.length), y);
  }

  /**
   * Returns {@code length} rows from {@code offset} into each window, in a value's order of axes.
   */
  private Tensor cut(Tensor table, int[] samples, int offset, int length, ValueInfo value) {
    int columns = table.shape()[1];
    int batch = Math.min(layout.axis(value), 2);
    int time = timeAxis(value, table);
    int column = 3 - batch - time;
    int[] shape = new int[3];
    shape[batch] = samples.length;
    shape[time] = length;
    shape[column] = columns;
    int[] strides = Shapes.strides(shape);
    int[] cells = new int[Shapes.size(shape)];
    Arrays.setAll(
        cells,
        i -> {
          int row =
              samples[i / strides[batch] % samples.length] + offset + i / strides[time] % length;
          return row * columns + i / strides[column] % columns;
        });
    return ArrayDataset.take(table.reshape(table.size()), 0, cells).reshape(shape);
  }

  /** Time comes before the columns, unless only the earlier axis is declared with their number. */
  private int timeAxis(ValueInfo value, Tensor table) {
    List<Dimension> declared = BatchLayout.dimensions(value);
    int batch = layout.axis(value);
    int first = batch == 0 ? 1 : 0;
    int second = batch >= 2 ? 1 : 2;
    int columns = table.shape()[1];
    boolean columnsFirst =
        declared.size() == 3
            && declared.get(first).size() == columns
            && declared.get(second).size() != columns;
    return columnsFirst ? second : first;
  }
}

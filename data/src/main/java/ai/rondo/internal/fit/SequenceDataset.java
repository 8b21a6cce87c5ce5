package ai.rondo.internal.fit;

import ai.rondo.data.Batch;
import ai.rondo.data.Dataset;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Sequences of any lengths, padded to the longest of each batch. */
public final class SequenceDataset implements Dataset {
  private static final int NO_LABEL = -1;

  private final BatchLayout layout;
  private final ValueInfo input;
  private final Optional<ValueInfo> lengths;
  private final List<Tensor> inputs;
  private final List<Tensor> targets;
  private final boolean everyStep;

  /**
   * Pairs sequences with their targets.
   *
   * @param inputs each [steps] or [steps, features]
   * @param targets for a model with an output at every step, each [steps] or [steps, values]
   */
  public SequenceDataset(
      BatchLayout layout, List<Tensor> inputs, List<Tensor> targets, Consumer<String> notes) {
    if (inputs.isEmpty() || inputs.size() != targets.size() || layout.inputs().isEmpty()) {
      throw new InvalidDataException(
          "there are "
              + inputs.size()
              + " sequences and "
              + targets.size()
              + " targets for the inputs "
              + layout.inputs()
              + ", expected a first input to take the sequences, and a target for each");
    }
    this.layout = layout;
    this.input = layout.inputs().get(0);
    this.lengths = layout.inputs().stream().skip(1).filter(SequenceDataset::isLengths).findFirst();
    this.inputs = inputs.stream().map(one -> layout.converted(input.name(), one)).toList();
    this.targets = List.copyOf(targets);
    List<Dimension> output = Inputs.declaredAxes(layout.output());
    everyStep = output.size() == 3 || output.stream().filter(size -> !size.isFixed()).count() > 1;
    IntStream.range(0, inputs.size()).forEach(this::check);
    layout.noteZeros(fed(new int[] {0}).keySet(), notes);
  }

  @Override
  public int size() {
    return inputs.size();
  }

  @Override
  public OptionalInt fixedBatchSize() {
    return layout.fixedBatch(input);
  }

  @Override
  public Split split(int heldOut, long seed) {
    return new Strata(size(), targets::get).atRandom(heldOut, seed);
  }

  @Override
  public Batch batch(int[] samples) {
    List<Tensor> chosen = Arrays.stream(samples).mapToObj(targets::get).toList();
    // The trainer leaves padding out of the loss. If it ever did not, NaN would make that known.
    double padding = chosen.get(0).type().isFloatingPoint() ? Double.NaN : NO_LABEL;
    Tensor target =
        everyStep
            ? padded(chosen, layout.output(), padding)
            : Slices.concatenate(chosen.stream().map(SequenceDataset::asRow).toList());
    return new Batch(layout.completed(fed(samples)), target);
  }

  private Map<String, Tensor> fed(int[] samples) {
    List<Tensor> chosen = Arrays.stream(samples).mapToObj(inputs::get).toList();
    Map<String, Tensor> fed = new HashMap<>(Map.of(input.name(), padded(chosen, input, 0)));
    long[] steps = chosen.stream().mapToLong(one -> one.shape()[0]).toArray();
    lengths.ifPresent(
        port ->
            fed.put(port.name(), layout.converted(port.name(), Tensor.wrap(steps, steps.length))));
    return fed;
  }

  private Tensor padded(List<Tensor> sequences, ValueInfo value, double padding) {
    Tensor first = sequences.get(0);
    int columns = first.size() / first.shape()[0];
    int[] starts = new int[sequences.size() + 1];
    for (int i = 0; i < sequences.size(); i++) {
      starts[i + 1] = starts[i] + sequences.get(i).size();
    }
    ElementType type =
        first.type().isFloatingPoint() || padding == 0 ? first.type() : ElementType.INT64;
    List<Tensor> parts = new ArrayList<>();
    sequences.forEach(one -> parts.add(one.cast(type).reshape(one.size())));
    parts.add(Tensor.of(new double[] {padding}, 1).cast(type));
    SequenceAxes axes =
        first.shape().length == 1
            ? layout.axis(value) == 0 ? new SequenceAxes(0, 1) : new SequenceAxes(1, 0)
            : layout.sequenceAxes(value, columns);
    int longest = sequences.stream().mapToInt(one -> one.shape()[0]).max().orElseThrow();
    int[] shape = axes.shape(sequences.size(), longest, columns);
    int[] places =
        axes.places(
            shape,
            (sample, step, column) -> {
              int place = starts[sample] + step * columns + column;
              return place < starts[sample + 1] ? place : starts[sequences.size()];
            });
    return Slices.gather(
        Slices.concatenate(parts), places, Arrays.copyOf(shape, first.shape().length + 1));
  }

  private void check(int sample) {
    Tensor one = inputs.get(sample);
    Tensor target = targets.get(sample);
    String name = "sequence " + sample + " is " + one;
    if (!isSequenceLike(one, inputs.get(0))) {
      throw new InvalidDataException(
          name
              + ", expected [steps] or [steps,features] with a step, and features like the"
              + " first's");
    }
    if (lengths.isEmpty() && one.shape()[0] != inputs.get(0).shape()[0]) {
      throw new InvalidDataException(
          name
              + " and the first is "
              + inputs.get(0)
              + ", but the model has no input of lengths to tell padding from data;"
              + " NetworkBuilder.lengths() adds one");
    }
    boolean fits =
        everyStep
            ? isSequenceLike(target, targets.get(0)) && target.shape()[0] == one.shape()[0]
            : Arrays.equals(target.shape(), targets.get(0).shape());
    if (!fits || target.type() != targets.get(0).type()) {
      throw new InvalidDataException(
          name
              + " and its target is "
              + target
              + ", expected one like the first, "
              + targets.get(0)
              + (everyStep ? ", with a row for each step" : ""));
    }
  }

  private static boolean isSequenceLike(Tensor one, Tensor first) {
    int[] shape = one.shape();
    return one.size() > 0
        && shape.length == first.shape().length
        && (shape.length == 1 || (shape.length == 2 && shape[1] == first.shape()[1]));
  }

  private static Tensor asRow(Tensor one) {
    return one.reshape(IntStream.concat(IntStream.of(1), IntStream.of(one.shape())).toArray());
  }

  private static boolean isLengths(ValueInfo value) {
    return value.name().matches("(?i).*len.*")
        && value.type() instanceof ValueType.OfTensor tensor
        && !tensor.elementType().isFloatingPoint()
        && Inputs.declaredAxes(value).size() == 1;
  }
}

package ai.rondo.internal.fit;

import ai.rondo.data.Batch;
import ai.rondo.data.Dataset;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.table.Tensors;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** Samples that lie along one axis of each of several arrays. A scalar is the same for all. */
public final class ArrayDataset implements Dataset {
  private final BatchLayout layout;
  private final Map<String, Tensor> inputs = new LinkedHashMap<>();
  private final Map<String, Integer> axes = new HashMap<>();
  private final Tensor target;
  private final int targetAxis;
  private final int size;

  /**
   * Pairs inputs with a target.
   *
   * @param notes is told how each array is read
   */
  public ArrayDataset(
      BatchLayout layout, Map<String, Tensor> inputs, Tensor target, Consumer<String> notes) {
    this.layout = layout;
    inputs.forEach((name, array) -> this.inputs.put(name, layout.converted(name, array)));
    this.target = target;
    if (target.shape().length == 0) {
      throw new InvalidDataException("the target is " + target + ", expected an axis of samples");
    }
    targetAxis = layout.axis(layout.output(), target.shape());
    size = target.shape()[targetAxis];
    notes.accept("the target " + target + " has " + size + " samples along axis " + targetAxis);
    inputs.forEach(
        (name, array) -> {
          ValueInfo input = layout.input(name);
          if (array.size() == 1 && size != 1) {
            return;
          }
          int axis = layout.axis(input, array.shape());
          int count = array.shape().length == 0 ? 1 : array.shape()[axis];
          String found =
              "input \"" + name + "\" " + array + " has " + count + " samples along axis " + axis;
          if (count != size) {
            throw new InvalidDataException(
                found + ", expected the target's " + size + "; --batch-axis names another axis");
          }
          notes.accept(found);
          axes.put(name, axis);
        });
    layout.noteZeros(inputs.keySet(), notes);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public Batch batch(int[] samples) {
    Map<String, Tensor> cut = new HashMap<>(inputs);
    axes.forEach(
        (name, axis) ->
            cut.computeIfPresent(name, (key, array) -> Tensors.take(array, axis, samples)));
    return new Batch(
        layout.completed(cut, samples.length), Tensors.take(target, targetAxis, samples));
  }

  @Override
  public OptionalInt fixedBatchSize() {
    return inputs.entrySet().stream()
        .filter(array -> array.getValue().size() > 1)
        .flatMapToInt(
            array ->
                layout.fixedBatch(layout.input(array.getKey()), array.getValue().shape()).stream())
        .findFirst();
  }
}

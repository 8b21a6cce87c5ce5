package ai.rondo.internal.fit;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Samples that lie along one axis of each of several arrays. A scalar is the same for all. */
public final class ArrayDataset implements Dataset {
  private final BatchLayout layout;
  private final Map<String, Tensor> inputs;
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
    this.inputs = inputs;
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
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public Batch batch(int[] samples) {
    Map<String, Tensor> cut = new HashMap<>(inputs);
    axes.forEach(
        (name, axis) -> cut.computeIfPresent(name, (key, array) -> take(array, axis, samples)));
    return new Batch(layout.completed(cut, samples.length), take(target, targetAxis, samples));
  }

  /** Returns the slices at these indices along an axis. */
  static Tensor take(Tensor array, int axis, int[] indices) {
    int[] shape = array.shape();
    if (shape.length == 0) {
      return array;
    }
    int count = shape[axis];
    int outer = Shapes.size(shape, 0, axis);
    int inner = Shapes.size(shape, axis + 1, shape.length);
    shape[axis] = indices.length;
    DenseTensor taken = DenseTensor.from(Tensor.zeros(array.type(), shape));
    for (int block = 0; block < outer; block++) {
      for (int i = 0; i < indices.length; i++) {
        System.arraycopy(
            DenseTensor.from(array).array(),
            (block * count + indices[i]) * inner,
            taken.array(),
            (block * indices.length + i) * inner,
            inner);
      }
    }
    return taken;
  }
}

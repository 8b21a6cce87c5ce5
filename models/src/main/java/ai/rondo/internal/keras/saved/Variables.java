package ai.rondo.internal.keras.saved;

import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Iterator;

/** The weights of one layer, taken in the order in which Keras makes them. */
public final class Variables {
  private final KerasFile file;
  private final Config layer;
  private final Iterator<String> paths;

  public Variables(KerasFile file, Layer layer) {
    this.file = file;
    this.layer = layer.settings();
    this.paths = layer.weights().iterator();
  }

  /** Returns the next weight, which must have the shape that the layer's settings imply. */
  public Tensor next(String name, long... shape) {
    Tensor weight = file.weight(skip(name));
    int[] expected = Arrays.stream(shape).mapToInt(Shapes::dimension).toArray();
    if (!Arrays.equals(weight.shape(), expected)) {
      throw layer.invalid(
          "its " + name + " is " + weight + ", expected " + Shapes.format(expected));
    }
    return weight;
  }

  /** Passes over the next weight, and returns its path. */
  public String skip(String name) {
    if (!paths.hasNext()) {
      throw layer.invalid("its " + name + " is missing from the file");
    }
    return paths.next();
  }

  /** Refuses a layer that has more weights than were taken. */
  public void finish() {
    if (paths.hasNext()) {
      throw layer.unsupported("there is no place for its weight \"" + paths.next() + "\"");
    }
  }
}

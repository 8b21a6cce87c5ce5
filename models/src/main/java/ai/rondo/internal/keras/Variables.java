package ai.rondo.internal.keras;

import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.weights.Hdf5File;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** The weights of one layer, in the order in which Keras makes them. */
final class Variables {
  private final Hdf5File file;
  private final Iterator<String> paths;

  Variables(Hdf5File file, List<String> paths) {
    this.file = file;
    this.paths = paths.iterator();
  }

  /** Reads the next weight, which must have the shape that the layer's settings imply. */
  Tensor next(Config layer, String name, long... shape) {
    if (!paths.hasNext()) {
      throw layer.invalid("its " + name + " is missing from the file");
    }
    Tensor weight = file.floats(paths.next());
    int[] expected = Arrays.stream(shape).mapToInt(Shapes::dimension).toArray();
    if (!Arrays.equals(weight.shape(), expected)) {
      throw layer.invalid(
          "its " + name + " is " + weight + ", expected " + Shapes.format(expected));
    }
    return weight;
  }

  /** Refuses a layer that has more weights than were read. */
  void finish(Config layer) {
    if (paths.hasNext()) {
      throw layer.unsupported("there is no place for its weight \"" + paths.next() + "\"");
    }
  }
}

package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.function.Supplier;

/**
 * Where kernels get working memory while a step is prepared. The workspace owns and counts it, and
 * may lend another array on every run, so a kernel keeps the supplier and never the array.
 */
@FunctionalInterface
public interface Scratch {
  /** Returns an array of at least so many elements, with undefined contents. */
  Supplier<Object> array(ElementType type, int length);

  /** Returns room that starts after so many elements; see {@link MatrixKernels#lead}. */
  default Room room(ElementType type, int length, int lead) {
    return new Room(array(type, Shapes.dimension((long) length + lead)), lead);
  }
}

package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;

/**
 * Something that a recording took for granted and that depends on data rather than on the input
 * shapes. When it no longer holds, the rest of the run is recorded anew.
 */
interface Guard {
  boolean holds();

  /** Guards the elements of a value that decided a shape or a branch. */
  static Guard sameElements(Buffer value, Tensor seen) {
    Object expected = DenseTensor.from(seen).array();
    int size = value.size();
    if (expected instanceof long[] longs) {
      return () -> Arrays.equals(value.longs(), 0, size, longs, 0, size);
    }
    if (expected instanceof float[] floats) {
      return () -> Arrays.equals(value.floats(), 0, size, floats, 0, size);
    }
    if (expected instanceof byte[] bytes) {
      return () -> Arrays.equals(value.bytes(), 0, size, bytes, 0, size);
    }
    if (expected instanceof String[] strings) {
      return () -> Arrays.equals(value.strings(), 0, size, strings, 0, size);
    }
    return () -> Arrays.equals(value.doubles(), 0, size, (double[]) expected, 0, size);
  }

  /** Guards the type and shape that a late output has now. */
  static Guard sameShape(Buffer value) {
    ElementType type = value.type();
    int[] shape = value.shape().clone();
    boolean sequence = value.isSequence();
    return () ->
        value.type() == type
            && value.isSequence() == sequence
            && Arrays.equals(value.shape(), shape);
  }
}

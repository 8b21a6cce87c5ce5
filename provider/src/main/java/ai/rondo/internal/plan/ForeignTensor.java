package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.tensor.ElementType;

/** An input in another runtime's memory. It is copied straight into a workspace's own memory. */
public interface ForeignTensor {
  ElementType type();

  /** Returns the dimensions, in an array that is never changed afterwards. */
  int[] shape();

  /** Copies the elements into a buffer of this type and shape. */
  void copyTo(Buffer target);
}

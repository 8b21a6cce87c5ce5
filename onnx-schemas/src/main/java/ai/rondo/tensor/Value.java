package ai.rondo.tensor;

/** Anything that flows along a graph's edge: a tensor or a sequence of tensors. */
public sealed interface Value permits Tensor, TensorSequence {
  /** Returns the type of the elements. */
  ElementType type();
}

package ai.rondo.tensor;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.AppendedList;
import java.util.List;

/**
 * An ONNX sequence: tensors of one element type, whose shapes may differ.
 *
 * @param type the element type of every tensor
 * @param tensors the tensors, in order
 */
public record TensorSequence(ElementType type, List<Tensor> tensors) implements Value {
  /** Checks that every tensor has the sequence's type. */
  public TensorSequence {
    boolean uniform = tensors instanceof AppendedList;
    tensors = uniform ? tensors : List.copyOf(tensors);
    for (Tensor tensor : uniform ? tensors.subList(0, 1) : tensors) {
      if (tensor.type() != type) {
        throw new InvalidDataException(
            "a sequence of " + type + " cannot hold a tensor of " + tensor.type());
      }
    }
  }

  @Override
  public String toString() {
    return "sequence of " + tensors.size() + " " + type + " tensors";
  }
}

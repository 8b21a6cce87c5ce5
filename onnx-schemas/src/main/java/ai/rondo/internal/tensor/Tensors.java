package ai.rondo.internal.tensor;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;

/** Converts the user's data to the element type that a model takes. */
public final class Tensors {
  private Tensors() {}

  /** Converts a tensor. Rounding to a floating-point type is the only loss that it allows. */
  public static Tensor convert(Tensor tensor, ElementType type) {
    if (tensor.type() == type) {
      return tensor;
    }
    if (tensor.type() == ElementType.STRING || type == ElementType.STRING) {
      throw new InvalidDataException("it holds " + tensor.type() + ", expected " + type);
    }
    Tensor converted = tensor.cast(type);
    Object before = DenseTensor.from(tensor).array();
    Object after = DenseTensor.from(converted).array();
    for (int i = 0; i < tensor.size(); i++) {
      double was = Storage.get(tensor.type(), before, i);
      double is = Storage.get(type, after, i);
      if (type.isFloatingPoint() ? Double.isFinite(was) != Double.isFinite(is) : was != is) {
        throw new InvalidDataException(
            "element "
                + i
                + " is "
                + Casts.describe(tensor, i)
                + ", which "
                + type
                + " cannot hold");
      }
    }
    return converted;
  }
}

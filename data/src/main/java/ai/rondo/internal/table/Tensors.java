package ai.rondo.internal.table;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Casts;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;

/** Slices and converts tensors outside a session. */
public final class Tensors {
  private Tensors() {}

  /** Returns the slices at these indices along an axis. */
  public static Tensor take(Tensor array, int axis, int[] indices) {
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

  /** Returns the elements at these places in row-major order, under a new shape. */
  public static Tensor gather(Tensor array, int[] places, int... shape) {
    return take(array.reshape(array.size()), 0, places).reshape(shape);
  }

  /** Joins tensors along their first axis. They agree in their type and their other axes. */
  public static Tensor concatenate(List<Tensor> parts) {
    int[] shape = parts.get(0).shape();
    shape[0] = parts.stream().mapToInt(part -> part.shape()[0]).sum();
    DenseTensor joined = DenseTensor.from(Tensor.zeros(parts.get(0).type(), shape));
    int at = 0;
    for (Tensor part : parts) {
      System.arraycopy(DenseTensor.from(part).array(), 0, joined.array(), at, part.size());
      at += part.size();
    }
    return joined;
  }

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

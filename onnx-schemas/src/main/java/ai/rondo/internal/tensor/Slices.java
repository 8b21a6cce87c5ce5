package ai.rondo.internal.tensor;

import ai.rondo.tensor.Tensor;
import java.util.List;

/** Cuts, joins and transposes tensors outside a session. */
public final class Slices {
  private Slices() {}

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

  /** Returns a floating-point matrix with its rows and columns swapped. */
  public static Tensor transposed(Tensor matrix) {
    int[] shape = matrix.shape();
    DenseTensor result = DenseTensor.from(Tensor.zeros(matrix.type(), shape[1], shape[0]));
    Object from = DenseTensor.from(matrix).array();
    Object to = result.array();
    for (int row = 0; row < shape[0]; row++) {
      for (int column = 0; column < shape[1]; column++) {
        Storage.set(to, column * shape[0] + row, Storage.get(from, row * shape[1] + column));
      }
    }
    return result;
  }
}

package ai.rondo.internal.tensor;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Tensor}, which lets Rondo's own code reach the elements. */
public final class DenseTensor extends Tensor {
  private final ElementType type;
  private final int[] dims;
  private final Object array;
  private final int size;

  /** Takes over both arrays. The elements are in the type's {@link Storage}, already narrowed. */
  public DenseTensor(ElementType type, int[] dims, Object array) {
    this.type = type;
    this.dims = dims;
    this.array = array;
    this.size = Shapes.size(dims);
    int length = Storage.length(array);
    if (length != size) {
      throw new InvalidDataException(
          "shape "
              + Shapes.format(dims)
              + " needs "
              + size
              + " values, but "
              + length
              + " were given");
    }
  }

  /** Opens a tensor up. */
  public static DenseTensor from(Tensor tensor) {
    return (DenseTensor) tensor;
  }

  /** Returns the elements themselves, not a copy. */
  public Object array() {
    return array;
  }

  /** Returns the dimensions themselves, not a copy. */
  public int[] dims() {
    return dims;
  }

  @Override
  public ElementType type() {
    return type;
  }

  @Override
  public int[] shape() {
    return dims.clone();
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public Tensor reshape(int... shape) {
    return new DenseTensor(type, shape.clone(), array);
  }

  @Override
  public Tensor cast(ElementType target) {
    return new DenseTensor(target, dims, Casts.converted(type, array, target, size));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DenseTensor that
        && type == that.type
        && Arrays.equals(dims, that.dims)
        && Objects.deepEquals(array, that.array);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(new Object[] {type, dims, array});
  }

  @Override
  public String toString() {
    return type + Shapes.format(dims);
  }
}

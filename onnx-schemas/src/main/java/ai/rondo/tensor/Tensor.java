package ai.rondo.tensor;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Casts;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import java.util.Arrays;

/**
 * A dense, row-major array with a shape. It lives on the heap and needs no {@code close()}.
 *
 * <p>The {@code of} methods copy their array and the {@code to…Array} methods return a copy. A
 * tensor changes in two ways only: through the array that {@code wrap} shares, and when it is given
 * to a stream's {@code step} as an output, which overwrites it however it was made. {@link
 * #reshape} shares the elements, and so shares those changes. No dimensions mean a scalar.
 */
public abstract sealed class Tensor implements Value permits DenseTensor {
  /** For the one implementation. */
  protected Tensor() {}

  /** Returns a float tensor with a copy of the values. */
  public static Tensor of(float[] values, int... shape) {
    return wrap(values.clone(), shape);
  }

  /** Returns a double tensor with a copy of the values. */
  public static Tensor of(double[] values, int... shape) {
    return wrap(values.clone(), shape);
  }

  /** Returns an int64 tensor with a copy of the values. */
  public static Tensor of(long[] values, int... shape) {
    return wrap(values.clone(), shape);
  }

  /** Returns an int32 tensor with a copy of the values. */
  public static Tensor of(int[] values, int... shape) {
    long[] wide = new long[values.length];
    Arrays.setAll(wide, i -> values[i]);
    return new DenseTensor(ElementType.INT32, shape.clone(), wide);
  }

  /** Returns a bool tensor with a copy of the values. */
  public static Tensor of(boolean[] values, int... shape) {
    long[] wide = new long[values.length];
    Arrays.setAll(wide, i -> values[i] ? 1 : 0);
    return new DenseTensor(ElementType.BOOL, shape.clone(), wide);
  }

  /**
   * Returns an int16 tensor with a copy of the values. Its {@link #cast} to uint16 keeps the bits.
   *
   * @since 0.2.0
   */
  public static Tensor of(short[] values, int... shape) {
    long[] wide = new long[values.length];
    Arrays.setAll(wide, i -> values[i]);
    return new DenseTensor(ElementType.INT16, shape.clone(), wide);
  }

  /**
   * Returns an int8 tensor with a copy of the values. Its {@link #cast} to uint8 keeps the bits.
   *
   * @since 0.2.0
   */
  public static Tensor of(byte[] values, int... shape) {
    return new DenseTensor(ElementType.INT8, shape.clone(), values.clone());
  }

  /**
   * Returns a string tensor with a copy of the values, none of which may be null.
   *
   * @since 0.2.0
   */
  public static Tensor of(String[] values, int... shape) {
    String[] copy = values.clone();
    int missing = Arrays.asList(copy).indexOf(null);
    if (missing >= 0) {
      throw new InvalidDataException("element " + missing + " is null, expected a string");
    }
    return new DenseTensor(ElementType.STRING, shape.clone(), copy);
  }

  /** Returns a float tensor that shares the array: a buffer to refill, or for a stream to fill. */
  public static Tensor wrap(float[] values, int... shape) {
    return new DenseTensor(ElementType.FLOAT, shape.clone(), values);
  }

  /** Returns a double tensor that shares the array. */
  public static Tensor wrap(double[] values, int... shape) {
    return new DenseTensor(ElementType.DOUBLE, shape.clone(), values);
  }

  /** Returns an int64 tensor that shares the array. */
  public static Tensor wrap(long[] values, int... shape) {
    return new DenseTensor(ElementType.INT64, shape.clone(), values);
  }

  /** Returns a tensor of zeros, or of empty strings. */
  public static Tensor zeros(ElementType type, int... shape) {
    return new DenseTensor(type, shape.clone(), Storage.of(type).allocate(Shapes.size(shape)));
  }

  /** Returns a copy of the dimensions. */
  public abstract int[] shape();

  /** Returns the number of elements. */
  public abstract int size();

  /** Returns the same elements under another shape of the same size. */
  public abstract Tensor reshape(int... shape);

  /** Returns a copy with another element type, converted as ONNX's {@code Cast} does. */
  public abstract Tensor cast(ElementType type);

  /** Returns a copy of the elements, converted to float if need be. */
  public final float[] toFloatArray() {
    return (float[]) copyAs(ElementType.FLOAT);
  }

  /** Returns a copy of the elements, converted to double if need be. */
  public final double[] toDoubleArray() {
    return (double[]) copyAs(ElementType.DOUBLE);
  }

  /** Returns a copy of the elements, converted to int64 if need be. */
  public final long[] toLongArray() {
    return (long[]) copyAs(ElementType.INT64);
  }

  /** Returns a copy of the elements, converted to int32 if need be. */
  public final int[] toIntArray() {
    long[] wide = toLongArray();
    int[] values = new int[wide.length];
    Arrays.setAll(values, i -> (int) wide[i]);
    return values;
  }

  /**
   * Returns a copy of the elements, converted to int16 if need be. Those of uint16 keep their bits.
   *
   * @since 0.2.0
   */
  public final short[] toShortArray() {
    long[] wide = toLongArray();
    short[] values = new short[wide.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = (short) wide[i];
    }
    return values;
  }

  /**
   * Returns a copy of the elements, converted to int8 if need be. Those of uint8 keep their bits.
   *
   * @since 0.2.0
   */
  public final byte[] toByteArray() {
    return (byte[]) copyAs(ElementType.INT8);
  }

  /**
   * Returns a copy of the elements, converted to strings if need be.
   *
   * @since 0.2.0
   */
  public final String[] toStringArray() {
    return (String[]) copyAs(ElementType.STRING);
  }

  /** Returns, for each element, whether it differs from zero. */
  public final boolean[] toBooleanArray() {
    long[] wide = (long[]) copyAs(ElementType.BOOL);
    boolean[] values = new boolean[wide.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = wide[i] != 0;
    }
    return values;
  }

  private Object copyAs(ElementType type) {
    return Casts.converted(type(), DenseTensor.from(this).array(), type, size());
  }
}

package ai.rondo.internal.tensor;

import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Elements as snapshots and fingerprints encode them, whatever {@link Storage} holds them in
 * memory. Users' files depend on these bytes, so a type's encoding never changes.
 *
 * <p>It is big-endian: float, float16 and bfloat16 as float32, double as float64, integers and bool
 * as int64, and a string as an int32 count of bytes and then its UTF-8.
 */
public enum StoredElements {
  FLOAT32(Float.BYTES),
  FLOAT64(Double.BYTES),
  INT64(Long.BYTES),
  UTF8(Integer.BYTES);

  private final int bytes;

  StoredElements(int bytes) {
    this.bytes = bytes;
  }

  /** Returns the encoding of an element type. */
  public static StoredElements of(ElementType type) {
    return switch (type) {
      case FLOAT, FLOAT16, BFLOAT16 -> FLOAT32;
      case DOUBLE -> FLOAT64;
      case INT8, UINT8, INT16, UINT16, INT32, INT64, BOOL -> INT64;
      case STRING -> UTF8;
    };
  }

  /** Returns the bytes that one element takes; for a string, at the least. */
  public int bytes() {
    return bytes;
  }

  /** Returns the bytes that a range of a tensor's elements takes. */
  public static long length(DenseTensor tensor, int from, int count) {
    long length = (long) count * of(tensor.type()).bytes;
    if (tensor.array() instanceof String[] strings) {
      for (int i = from; i < from + count; i++) {
        length += strings[i].getBytes(StandardCharsets.UTF_8).length;
      }
    }
    return length;
  }

  /** Puts a range of a tensor's elements, and moves the buffer past them. */
  public static void put(ByteBuffer out, DenseTensor tensor, int from, int count) {
    Object range = Storage.of(tensor.type()).allocate(count);
    System.arraycopy(tensor.array(), from, range, 0, count);
    Tensor part = new DenseTensor(tensor.type(), new int[] {count}, range);
    StoredElements encoding = of(tensor.type());
    switch (encoding) {
      case FLOAT32 -> out.asFloatBuffer().put(part.toFloatArray());
      case FLOAT64 -> out.asDoubleBuffer().put(part.toDoubleArray());
      case INT64 -> out.asLongBuffer().put(part.toLongArray());
      case UTF8 -> {
        for (String value : part.toStringArray()) {
          byte[] text = value.getBytes(StandardCharsets.UTF_8);
          out.putInt(text.length).put(text);
        }
        return;
      }
    }
    out.position(out.position() + count * encoding.bytes);
  }

  /** Reads a tensor's elements, which the buffer must hold, and moves it past them. */
  public static DenseTensor get(ByteBuffer in, ElementType type, int[] shape) {
    int size = Shapes.size(shape);
    StoredElements encoding = of(type);
    Tensor wide =
        switch (encoding) {
          case FLOAT32 -> {
            float[] values = new float[size];
            in.asFloatBuffer().get(values);
            yield Tensor.of(values, shape);
          }
          case FLOAT64 -> {
            double[] values = new double[size];
            in.asDoubleBuffer().get(values);
            yield Tensor.of(values, shape);
          }
          case INT64 -> {
            long[] values = new long[size];
            in.asLongBuffer().get(values);
            yield Tensor.of(values, shape);
          }
          case UTF8 -> Tensor.of(strings(in, size), shape);
        };
    if (encoding != UTF8) {
      in.position(in.position() + size * encoding.bytes);
    }
    return DenseTensor.from(wide.type() == type ? wide : wide.cast(type));
  }

  private static String[] strings(ByteBuffer in, int count) {
    String[] values = new String[count];
    for (int i = 0; i < count; i++) {
      int length = in.getInt();
      if (length < 0 || length > in.remaining()) {
        throw new BufferUnderflowException();
      }
      byte[] text = new byte[length];
      in.get(text);
      values[i] = new String(text, StandardCharsets.UTF_8);
    }
    return values;
  }
}

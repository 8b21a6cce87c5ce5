package ai.rondo.internal.tensor;

import ai.rondo.tensor.ElementType;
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
public final class StoredElements {
  private StoredElements() {}

  private static ElementType storedAs(ElementType type) {
    return switch (type) {
      case FLOAT, FLOAT16, BFLOAT16 -> ElementType.FLOAT;
      case INT8, UINT8, INT16, UINT16, INT32, INT64, BOOL -> ElementType.INT64;
      case DOUBLE, STRING -> type;
    };
  }

  /** Returns the bytes that one element takes; for a string, at the least. */
  public static int bytes(ElementType type) {
    return type == ElementType.STRING ? Integer.BYTES : storedAs(type).bytes();
  }

  /** Returns the bytes that a range of a tensor's elements takes. */
  public static long length(DenseTensor tensor, int from, int count) {
    long length = (long) count * bytes(tensor.type());
    if (tensor.array() instanceof String[] strings) {
      for (int i = from; i < from + count; i++) {
        length += strings[i].getBytes(StandardCharsets.UTF_8).length;
      }
    }
    return length;
  }

  /** Puts a range of a tensor's elements, and moves the buffer past them. */
  public static void put(ByteBuffer out, DenseTensor tensor, int from, int count) {
    ElementType type = tensor.type();
    if (tensor.array() instanceof String[] strings) {
      for (int i = from; i < from + count; i++) {
        byte[] text = strings[i].getBytes(StandardCharsets.UTF_8);
        out.putInt(text.length).put(text);
      }
      return;
    }
    Object range = Storage.of(type).allocate(count);
    System.arraycopy(tensor.array(), from, range, 0, count);
    ElementBytes.put(out, new DenseTensor(type, new int[] {count}, range).cast(storedAs(type)));
    out.position(out.position() + count * bytes(type));
  }

  /** Reads a tensor's elements, which the buffer must hold, and moves it past them. */
  public static DenseTensor get(ByteBuffer in, ElementType type, int[] shape) {
    if (type == ElementType.STRING) {
      return new DenseTensor(type, shape.clone(), strings(in, Shapes.size(shape)));
    }
    DenseTensor wide = ElementBytes.get(in, storedAs(type), shape);
    in.position(in.position() + wide.size() * bytes(type));
    return wide.type() == type ? wide : DenseTensor.from(wide.cast(type));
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

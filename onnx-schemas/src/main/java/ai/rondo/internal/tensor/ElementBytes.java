package ai.rondo.internal.tensor;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Elements as files and native code hold them: little-endian, {@link ElementType#bytes} each, with
 * no gaps. Strings have no such form.
 */
public final class ElementBytes {
  private ElementBytes() {}

  /**
   * Decodes a buffer's remaining bytes, which must be exactly the shape's elements. The buffer is
   * left as it is.
   */
  public static Tensor decode(ElementType type, int[] shape, ByteBuffer bytes) {
    long needed = (long) Shapes.size(shape) * type.bytes();
    if (bytes.remaining() != needed) {
      throw new InvalidDataException(
          type
              + Shapes.format(shape)
              + " needs "
              + needed
              + " bytes, but "
              + bytes.remaining()
              + " were given");
    }
    return get(littleEndian(bytes), type, shape);
  }

  /** Returns a tensor's elements as bytes. */
  public static byte[] encode(Tensor tensor) {
    long length = (long) tensor.size() * tensor.type().bytes();
    if (length > Shapes.MAX_SIZE) {
      throw new LimitExceededException(
          tensor + " takes " + length + " bytes, more than a Java array can hold");
    }
    byte[] bytes = new byte[(int) length];
    write(tensor, ByteBuffer.wrap(bytes));
    return bytes;
  }

  /** Writes a tensor's elements from a buffer's position on, without moving it. */
  public static void write(Tensor tensor, ByteBuffer target) {
    put(littleEndian(target), tensor);
  }

  /** As {@link #write}, but in the buffer's own byte order. */
  static void put(ByteBuffer target, Tensor tensor) {
    put(target, tensor.type(), DenseTensor.from(tensor).array(), tensor.size());
  }

  /** Writes the first elements of an array of a type's {@link Storage}, in the buffer's order. */
  public static void put(ByteBuffer target, ElementType type, Object array, int count) {
    ByteBuffer out = target.slice().order(target.order());
    switch (type) {
      case FLOAT -> out.asFloatBuffer().put((float[]) array, 0, count);
      case DOUBLE -> out.asDoubleBuffer().put((double[]) array, 0, count);
      case INT64 -> out.asLongBuffer().put((long[]) array, 0, count);
      case FLOAT16, BFLOAT16 -> {
        float[] floats = (float[]) array;
        boolean ieee = type == ElementType.FLOAT16;
        for (int i = 0; i < count; i++) {
          out.putShort(ieee ? Float16.toBits(floats[i]) : BFloat16.toBits(floats[i]));
        }
      }
      case INT8, UINT8 -> out.put((byte[]) array, 0, count);
      case STRING -> throw noFixedWidth();
      case INT32, INT16, UINT16, BOOL -> {
        long[] longs = (long[]) array;
        for (int i = 0; i < count; i++) {
          if (type == ElementType.INT32) {
            out.putInt((int) longs[i]);
          } else if (type == ElementType.BOOL) {
            out.put((byte) longs[i]);
          } else {
            out.putShort((short) longs[i]);
          }
        }
      }
    }
  }

  /** Reads elements from a buffer's position on, in its own byte order, without moving it. */
  public static DenseTensor get(ByteBuffer source, ElementType type, int[] shape) {
    int count = Shapes.size(shape);
    Object array = Storage.of(type).allocate(count);
    get(source, type, array, count);
    return new DenseTensor(type, shape.clone(), array);
  }

  /** Reads so many elements into the start of an array of the type's {@link Storage}. */
  public static void get(ByteBuffer source, ElementType type, Object array, int count) {
    ByteBuffer in = source.slice().order(source.order());
    switch (type) {
      case FLOAT -> in.asFloatBuffer().get((float[]) array, 0, count);
      case DOUBLE -> in.asDoubleBuffer().get((double[]) array, 0, count);
      case INT64 -> in.asLongBuffer().get((long[]) array, 0, count);
      case FLOAT16, BFLOAT16 -> {
        float[] floats = (float[]) array;
        for (int i = 0; i < count; i++) {
          floats[i] = fromBits(type, in.getShort());
        }
      }
      case INT8, UINT8 -> in.get((byte[]) array, 0, count);
      case STRING -> throw noFixedWidth();
      case INT32, INT16, UINT16, BOOL -> {
        long[] longs = (long[]) array;
        for (int i = 0; i < count; i++) {
          longs[i] =
              type == ElementType.INT32
                  ? in.getInt()
                  : type == ElementType.BOOL ? in.get() : in.getShort();
        }
        Storage.narrow(type, longs, count);
      }
    }
  }

  /** Widens the bits of a float16 or a bfloat16. */
  public static float fromBits(ElementType half, short bits) {
    return half == ElementType.FLOAT16 ? Float16.fromBits(bits) : BFloat16.fromBits(bits);
  }

  private static UnsupportedModelException noFixedWidth() {
    return new UnsupportedModelException("strings cannot be passed as raw bytes");
  }

  private static ByteBuffer littleEndian(ByteBuffer buffer) {
    return buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
  }
}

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
    ByteBuffer out = target.slice().order(target.order());
    Object array = DenseTensor.from(tensor).array();
    switch (tensor.type()) {
      case FLOAT -> out.asFloatBuffer().put((float[]) array);
      case DOUBLE -> out.asDoubleBuffer().put((double[]) array);
      case INT64 -> out.asLongBuffer().put((long[]) array);
      case FLOAT16, BFLOAT16 -> {
        boolean ieee = tensor.type() == ElementType.FLOAT16;
        for (float value : (float[]) array) {
          out.putShort(ieee ? Float16.toBits(value) : BFloat16.toBits(value));
        }
      }
      case INT16, UINT16 -> {
        for (long value : (long[]) array) {
          out.putShort((short) value);
        }
      }
      case INT8, UINT8 -> out.put((byte[]) array);
      case STRING -> throw noFixedWidth();
      case INT32 -> {
        for (long value : (long[]) array) {
          out.putInt((int) value);
        }
      }
      case BOOL -> {
        for (long value : (long[]) array) {
          out.put((byte) value);
        }
      }
    }
  }

  /** Reads elements from a buffer's position on, in its own byte order, without moving it. */
  public static DenseTensor get(ByteBuffer source, ElementType type, int[] shape) {
    ByteBuffer in = source.slice().order(source.order());
    int count = Shapes.size(shape);
    Object array = Storage.of(type).allocate(count);
    switch (type) {
      case FLOAT -> in.asFloatBuffer().get((float[]) array);
      case DOUBLE -> in.asDoubleBuffer().get((double[]) array);
      case INT64 -> in.asLongBuffer().get((long[]) array);
      case FLOAT16, BFLOAT16 -> {
        float[] floats = (float[]) array;
        for (int i = 0; i < count; i++) {
          floats[i] = fromBits(type, in.getShort());
        }
      }
      case INT8, UINT8 -> in.get((byte[]) array);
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
    return new DenseTensor(type, shape.clone(), array);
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

package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.BFloat16;
import ai.rondo.internal.tensor.Float16;
import java.nio.ByteBuffer;

/** The floating-point types in which files hold weights. */
enum FloatFormat {
  F16(2),
  BF16(2),
  F32(4),
  F64(8);

  private final int bytes;

  FloatFormat(int bytes) {
    this.bytes = bytes;
  }

  int bytes() {
    return bytes;
  }

  /** Returns one element of the named tensor's data. */
  float get(String name, ByteBuffer data, int index) {
    return switch (this) {
      case F16 -> Float16.fromBits(data.getShort(index * bytes));
      case BF16 -> BFloat16.fromBits(data.getShort(index * bytes));
      case F32 -> data.getFloat(index * bytes);
      case F64 -> narrow(name, data.getDouble(index * bytes));
    };
  }

  /** Returns all elements of the named tensor's data. */
  float[] getAll(String name, ByteBuffer data) {
    float[] values = new float[data.limit() / bytes];
    for (int i = 0; i < values.length; i++) {
      values[i] = get(name, data, i);
    }
    return values;
  }

  /** Rounds to float, and refuses a number that would become infinite. */
  static float narrow(String name, double value) {
    if (Double.isFinite(value) && Float.isInfinite((float) value)) {
      throw new InvalidDataException(
          "\"" + name + "\" holds " + value + ", which is too large for float32");
    }
    return (float) value;
  }
}

package ai.rondo.tensor;

import java.util.Locale;
import java.util.Optional;

/** The element types that Rondo computes with. */
public enum ElementType {
  FLOAT(1, 4),
  DOUBLE(11, 8),
  FLOAT16(10, 2),
  INT8(3, 1),
  UINT8(2, 1),
  INT32(6, 4),
  INT64(7, 8),
  BOOL(9, 1),
  /**
   * Signed 16-bit integers, as in PCM audio.
   *
   * @since 0.2.0
   */
  INT16(5, 2),
  /**
   * Unsigned 16-bit integers.
   *
   * @since 0.2.0
   */
  UINT16(4, 2),
  /**
   * The upper half of a float: its range, with 8 significant bits.
   *
   * @since 0.2.0
   */
  BFLOAT16(16, 2),
  /**
   * Text, which files hold as UTF-8.
   *
   * @since 0.2.0
   */
  STRING(8, 0);

  private final int onnxCode;
  private final int bytes;

  ElementType(int onnxCode, int bytes) {
    this.onnxCode = onnxCode;
    this.bytes = bytes;
  }

  /** Returns the type with this {@code TensorProto.DataType} number, if Rondo has it. */
  public static Optional<ElementType> fromOnnxCode(long code) {
    for (ElementType type : values()) {
      if (type.onnxCode == code) {
        return Optional.of(type);
      }
    }
    return Optional.empty();
  }

  /** Returns this type's {@code TensorProto.DataType} number. */
  public int onnxCode() {
    return onnxCode;
  }

  /** Returns the bytes that one element takes in a file; 0 for strings, whose lengths vary. */
  public int bytes() {
    return bytes;
  }

  /** Returns whether this is float, double, float16 or bfloat16. */
  public boolean isFloatingPoint() {
    return this == FLOAT || this == DOUBLE || this == FLOAT16 || this == BFLOAT16;
  }

  /** Returns the name that ONNX uses, such as {@code float} or {@code int64}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

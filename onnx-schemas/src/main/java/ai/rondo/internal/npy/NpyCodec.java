package ai.rondo.internal.npy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads versions 1 to 3 of {@code .npy}, and writes version 1. */
public final class NpyCodec {
  private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
  private static final int LENGTH_OFFSET = 8;
  private static final int ALIGNMENT = 64;
  private static final int MAX_RANK = 64;

  private NpyCodec() {}

  /** Returns whether the bytes start as an {@code .npy} file does. */
  public static boolean recognizes(byte[] bytes) {
    return bytes.length >= MAGIC.length
        && Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
  }

  /**
   * Decodes a file, or throws {@link InvalidDataException}. Integer types that Rondo lacks are
   * widened.
   */
  public static Tensor decode(byte[] bytes) {
    if (!recognizes(bytes)) {
      throw new InvalidDataException("it does not start as an .npy file does");
    }
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    NpyHeader header = readHeader(in);
    String descr = header.descr();
    String code =
        !descr.isEmpty() && "<>|=".indexOf(descr.charAt(0)) >= 0 ? descr.substring(1) : descr;
    boolean text = NpyStrings.isText(code);
    ElementType type = text ? ElementType.STRING : elementType(code, descr);
    int width = text ? NpyStrings.width(code) : code.charAt(1) - '0';
    int[] shape = header.shape();
    int size = Shapes.size(shape);
    if (in.remaining() != (long) size * width) {
      throw new InvalidDataException(
          (in.remaining() < (long) size * width ? "it is truncated: " : "")
              + "shape "
              + Shapes.format(shape)
              + " of "
              + descr
              + " needs "
              + (long) size * width
              + " bytes, but "
              + in.remaining()
              + " follow the header");
    }
    ByteBuffer data = header.fortranOrder() ? toRowMajor(in, shape, width) : in.slice();
    data.order(descr.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    if (text) {
      return NpyStrings.decode(code, shape, data);
    }
    return code.equals(code(type)) ? ElementBytes.get(data, type, shape) : widen(shape, data, code);
  }

  /** Returns the shape of an array from the start of its file, which must hold the header. */
  public static int[] shape(byte[] start) {
    return readHeader(ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN)).shape();
  }

  /** Encodes a tensor. NumPy has no bfloat16, so that becomes float32, which holds it exactly. */
  public static byte[] encode(Tensor tensor) {
    if (tensor.type() == ElementType.BFLOAT16) {
      return encode(tensor.cast(ElementType.FLOAT));
    }
    boolean text = tensor.type() == ElementType.STRING;
    String code = text ? NpyStrings.code(tensor) : code(tensor.type());
    int width = text ? NpyStrings.width(code) : tensor.type().bytes();
    checkRank(tensor.shape().length);
    String descr = (width == 1 ? "|" : "<") + code;
    String header = new NpyHeader(descr, false, tensor.shape()).format();
    header +=
        " ".repeat(Math.floorMod(-(LENGTH_OFFSET + Short.BYTES + header.length() + 1), ALIGNMENT))
            + "\n";
    long length = LENGTH_OFFSET + Short.BYTES + header.length() + (long) tensor.size() * width;
    FileBytes.checkSize(tensor.toString(), length, Shapes.MAX_SIZE);
    byte[] bytes = new byte[(int) length];
    ByteBuffer out = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    out.put(MAGIC)
        .put((byte) 1)
        .put((byte) 0)
        .putShort((short) header.length())
        .put(header.getBytes(StandardCharsets.US_ASCII));
    if (text) {
      NpyStrings.write(tensor, width, out);
    } else {
      ElementBytes.write(tensor, out);
    }
    return bytes;
  }

  private static NpyHeader readHeader(ByteBuffer in) {
    if (in.limit() >= LENGTH_OFFSET + Integer.BYTES) {
      int version = in.get(MAGIC.length);
      if (version < 1 || version > 3) {
        throw new InvalidDataException("it has .npy version " + version + ", expected 1, 2 or 3");
      }
      in.position(LENGTH_OFFSET);
      long length =
          version == 1 ? Short.toUnsignedInt(in.getShort()) : Integer.toUnsignedLong(in.getInt());
      if (length <= in.remaining()) {
        byte[] text = new byte[(int) length];
        in.get(text);
        NpyHeader header = NpyHeader.parse(new String(text, StandardCharsets.UTF_8));
        checkRank(header.shape().length);
        return header;
      }
    }
    throw new InvalidDataException("it is truncated within its header");
  }

  private static void checkRank(int rank) {
    if (rank > MAX_RANK) {
      throw new InvalidDataException(
          "the array has " + rank + " axes, but NumPy allows at most " + MAX_RANK);
    }
  }

  /** Returns NumPy's code for a type of numbers that it has, and otherwise an empty string. */
  private static String code(ElementType type) {
    return switch (type) {
      case FLOAT, DOUBLE, FLOAT16 -> "f" + type.bytes();
      case INT8, INT16, INT32, INT64 -> "i" + type.bytes();
      case UINT8, UINT16 -> "u" + type.bytes();
      case BFLOAT16, STRING -> "";
      case BOOL -> "b1";
    };
  }

  private static ElementType elementType(String code, String descr) {
    for (ElementType type : ElementType.values()) {
      if (!code.isEmpty() && code(type).equals(code)) {
        return type;
      }
    }
    return switch (code) {
      case "u4", "u8" -> ElementType.INT64;
      default ->
          throw new InvalidDataException(
              "it has dtype '"
                  + descr
                  + "', expected bool, an integer type, float16, float32, float64 or text");
    };
  }

  private static ByteBuffer toRowMajor(ByteBuffer data, int[] shape, int width) {
    byte[] result = new byte[data.remaining()];
    int[] strides = Shapes.strides(shape);
    for (int element = 0; element < result.length / width; element++) {
      int target = 0;
      int rest = element;
      for (int axis = 0; axis < shape.length; axis++) {
        target += rest % shape[axis] * strides[axis];
        rest /= shape[axis];
      }
      data.get(result, target * width, width);
    }
    return ByteBuffer.wrap(result);
  }

  private static Tensor widen(int[] shape, ByteBuffer data, String code) {
    long[] values = new long[Shapes.size(shape)];
    for (int i = 0; i < values.length; i++) {
      values[i] = code.equals("u4") ? Integer.toUnsignedLong(data.getInt()) : data.getLong();
      if (values[i] < 0) {
        throw new InvalidDataException(
            "element "
                + i
                + " is "
                + Long.toUnsignedString(values[i])
                + ", which int64 cannot hold");
      }
    }
    return Tensor.wrap(values, shape);
  }
}

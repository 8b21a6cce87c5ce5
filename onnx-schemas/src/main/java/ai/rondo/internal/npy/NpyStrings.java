package ai.rondo.internal.npy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * NumPy's arrays of text. Every element takes the same number of bytes, padded with zeros: UTF-32
 * under the code {@code U}, and bytes, which are read as UTF-8, under {@code S}.
 */
final class NpyStrings {
  private static final Charset UTF_32 = Charset.forName("UTF-32LE");
  private static final Pattern CODE = Pattern.compile("[US][1-9][0-9]{0,7}");

  private NpyStrings() {}

  /** Returns whether a type code such as {@code U12} names text. */
  static boolean isText(String code) {
    return CODE.matcher(code).matches();
  }

  /** Returns the bytes of one element under a code. */
  static int width(String code) {
    return (code.startsWith("U") ? Integer.BYTES : 1) * Integer.parseInt(code.substring(1));
  }

  /** Decodes elements in row-major order, and in the buffer's byte order. */
  static Tensor decode(String code, int[] shape, ByteBuffer data) {
    Charset wide = data.order() == ByteOrder.BIG_ENDIAN ? Charset.forName("UTF-32BE") : UTF_32;
    Charset charset = code.startsWith("U") ? wide : StandardCharsets.UTF_8;
    int width = width(code);
    String[] values = new String[Shapes.size(shape)];
    for (int i = 0; i < values.length; i++) {
      try {
        CharBuffer text = charset.newDecoder().decode(data.slice(i * width, width));
        while (text.limit() > 0 && text.get(text.limit() - 1) == 0) {
          text.limit(text.limit() - 1);
        }
        values[i] = text.toString();
      } catch (CharacterCodingException e) {
        throw new InvalidDataException("element " + i + " is not text in " + charset, e);
      }
    }
    return new DenseTensor(ElementType.STRING, shape, values);
  }

  /** Returns the code under which the longest of a tensor's strings fits. */
  static String code(Tensor tensor) {
    int longest = 1;
    for (String value : tensor.toStringArray()) {
      if (value.endsWith("\0")) {
        throw new InvalidDataException(
            "a string ends in a zero character, which .npy cannot hold; write a .pb file");
      }
      longest = Math.max(longest, value.codePointCount(0, value.length()));
    }
    return "U" + longest;
  }

  /** Writes the elements into zeroed bytes, from the buffer's position on. */
  static void write(Tensor tensor, int width, ByteBuffer out) {
    int at = out.position();
    for (String value : tensor.toStringArray()) {
      out.put(at, value.getBytes(UTF_32));
      at += width;
    }
  }
}

package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** Turns a file's bytes into text. */
final class Encodings {
  private static final String BYTE_ORDER_MARK = "\ufeff";

  private Encodings() {}

  /** Decodes UTF-8 or UTF-16, with or without a byte-order mark, and otherwise Windows-1252. */
  static String decode(byte[] bytes) {
    String text;
    try {
      text = charset(bytes).newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      text = new String(bytes, Charset.forName("windows-1252"));
    }
    if (text.startsWith("PK\3\4")) {
      throw new InvalidDataException("is a workbook or a zip archive; save the sheet as CSV");
    }
    if (text.indexOf('\0') >= 0) {
      throw new InvalidDataException("holds binary data, expected text");
    }
    // Old DOS programs end a file with Ctrl-Z.
    return text.replace(BYTE_ORDER_MARK, "").replace("\032", "");
  }

  private static Charset charset(byte[] bytes) {
    if (bytes.length < 2) {
      return StandardCharsets.UTF_8;
    }
    if (bytes[0] == 0 || (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF)) {
      return StandardCharsets.UTF_16BE;
    }
    if (bytes[1] == 0 || (bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE)) {
      return StandardCharsets.UTF_16LE;
    }
    return StandardCharsets.UTF_8;
  }
}

package ai.rondo.internal.file;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.tensor.Shapes;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/**
 * The frame around each of Rondo's stored formats, big-endian: an int32 magic number, an int32
 * version, the content, and the int32 CRC-32 of all that.
 *
 * @param kind what messages call the bytes, such as {@code snapshot}
 * @param magic the first four bytes
 * @param version the version of the format
 */
public record Envelope(String kind, int magic, int version) {
  private static final int FRAME_BYTES = 3 * Integer.BYTES;

  /** Returns the frame around what {@code content} puts in a buffer: exactly so many bytes. */
  public byte[] seal(long contentBytes, Consumer<ByteBuffer> content) {
    long length = FRAME_BYTES + contentBytes;
    if (length > Shapes.MAX_SIZE) {
      throw new LimitExceededException(
          "a " + kind + " of " + length + " bytes is more than a Java array can hold");
    }
    byte[] bytes = new byte[(int) length];
    ByteBuffer out = ByteBuffer.wrap(bytes).putInt(magic).putInt(version);
    content.accept(out);
    out.putInt(checksum(bytes));
    return bytes;
  }

  /** Checks the frame, and returns a buffer whose remaining bytes are the content. */
  public ByteBuffer open(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    if (bytes.length < FRAME_BYTES || in.getInt() != magic) {
      throw new InvalidDataException("these " + bytes.length + " bytes are not a " + kind);
    }
    int found = in.getInt();
    if (found != version) {
      throw new InvalidDataException(
          "the " + kind + " has format version " + found + ", expected " + version);
    }
    if (in.getInt(bytes.length - Integer.BYTES) != checksum(bytes)) {
      throw damaged("its checksum is wrong");
    }
    return in.limit(bytes.length - Integer.BYTES);
  }

  /** Returns the exception for content that makes no sense. */
  public InvalidDataException damaged(String reason) {
    return new InvalidDataException("the " + kind + " is damaged: " + reason);
  }

  private static int checksum(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, bytes.length - Integer.BYTES);
    return (int) crc.getValue();
  }
}

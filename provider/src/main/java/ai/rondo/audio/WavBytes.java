package ai.rondo.audio;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The bytes of a WAV file, with a look ahead. It never seeks, and waits for no more bytes than are
 * asked for, so it serves a pipe too.
 */
final class WavBytes {
  /** Holds the bytes that have been read and not yet passed, from its position to its limit. */
  final ByteBuffer buffer = ByteBuffer.allocate(1 << 16).limit(0);

  private final InputStream in;
  private long passed;
  private boolean ended;

  WavBytes(InputStream in) {
    this.in = in;
  }

  /** Returns the offset of the next byte in the file. */
  long position() {
    return passed;
  }

  /** Waits until the buffer holds so many bytes, and returns false if the file ends before. */
  boolean has(int count) throws IOException {
    while (buffer.remaining() < count && !ended) {
      buffer.compact();
      int read = in.read(buffer.array(), buffer.position(), buffer.remaining());
      ended = read < 0;
      buffer.position(buffer.position() + Math.max(read, 0)).flip();
    }
    return buffer.remaining() >= count;
  }

  /** Passes over bytes, at most up to the end of the file. */
  void skip(long count) throws IOException {
    for (long left = count; left > 0 && has(1); ) {
      int step = (int) Math.min(left, buffer.remaining());
      buffer.position(buffer.position() + step);
      passed += step;
      left -= step;
    }
  }

  /** Returns the four letters at an offset from the next byte. */
  String tag(int offset) {
    return new String(buffer.array(), buffer.position() + offset, 4, StandardCharsets.ISO_8859_1);
  }

  int unsigned16(int offset) {
    return Short.toUnsignedInt(buffer.getShort(buffer.position() + offset));
  }

  long unsigned32(int offset) {
    return Integer.toUnsignedLong(buffer.getInt(buffer.position() + offset));
  }

  long signed64(int offset) {
    return buffer.getLong(buffer.position() + offset);
  }
}

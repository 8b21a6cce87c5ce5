package ai.rondo.internal.jni;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;

/** A piece of memory off the heap. It lives for as long as this object can be reached. */
final class Page {
  /** The buffer that the JVM allocated, and where in it this page starts. */
  final ByteBuffer whole;

  final int start;
  final ByteBuffer bytes;
  final FloatBuffer floats;
  final long address;

  /** Takes a part of a direct buffer. */
  Page(ByteBuffer whole, int start, int size) {
    this.whole = whole;
    this.start = start;
    bytes = whole.slice(start, size).order(ByteOrder.nativeOrder());
    floats = bytes.asFloatBuffer();
    address = Library.addressOf(bytes);
  }
}

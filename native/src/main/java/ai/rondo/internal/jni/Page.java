package ai.rondo.internal.jni;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;

/** A piece of memory off the heap. It lives for as long as this object can be reached. */
final class Page {
  final ByteBuffer bytes;
  final FloatBuffer floats;
  final long address;

  /** Takes a direct buffer. */
  Page(ByteBuffer direct) {
    bytes = direct.order(ByteOrder.nativeOrder());
    floats = bytes.asFloatBuffer();
    address = addressOf(bytes);
  }

  static native long addressOf(ByteBuffer direct);
}

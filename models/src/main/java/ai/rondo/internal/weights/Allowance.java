package ai.rondo.internal.weights;

import ai.rondo.internal.file.FileBytes;
import java.nio.file.Path;

/**
 * The memory that reading one file may still take. Each allocation is deducted before it is made.
 */
public final class Allowance {
  /** This many copies of a weight exist at once while it is imported and written. */
  private static final int COPIES = 2;

  private long bytesLeft;

  public Allowance(long bytes) {
    bytesLeft = bytes;
  }

  long left() {
    return bytesLeft;
  }

  /** Deducts data of this many bytes, which takes {@code growth} times that in memory. */
  void spend(String what, long bytes, int growth) {
    FileBytes.checkSize(what, bytes, bytesLeft / growth);
    bytesLeft -= bytes * growth;
  }

  /** Reads a whole file, and deducts it. */
  byte[] read(Path path) {
    byte[] bytes = FileBytes.read(path, bytesLeft);
    bytesLeft -= bytes.length;
    return bytes;
  }

  /** Deducts a weight with this many elements. */
  void spendOnWeight(String name, int elements) {
    spend("\"" + name + "\" as float", (long) elements * Float.BYTES, COPIES);
  }
}

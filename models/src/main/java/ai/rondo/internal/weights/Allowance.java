package ai.rondo.internal.weights;

import ai.rondo.internal.file.FileBytes;

/** The memory that reading one file may still take. Each part is paid for before it is made. */
public final class Allowance {
  /** A weight is held this many times on its way into a file. */
  private static final int COPIES = 2;

  private long bytesLeft;

  public Allowance(long bytes) {
    bytesLeft = bytes;
  }

  long left() {
    return bytesLeft;
  }

  /** Pays for something of so many bytes, which takes {@code growth} times that in memory. */
  void spend(String what, long bytes, int growth) {
    FileBytes.checkSize(what, bytes, bytesLeft / growth);
    bytesLeft -= bytes * growth;
  }

  /** Pays for a weight of so many elements. */
  void spendOnWeight(String name, int elements) {
    spend("\"" + name + "\" as float", (long) elements * Float.BYTES, COPIES);
  }
}

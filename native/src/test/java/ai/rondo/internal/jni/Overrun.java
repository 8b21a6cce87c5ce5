package ai.rondo.internal.jni;

/** Goes round Java's checks to read one float too many, to show that the guard pages can fail. */
final class Overrun {
  private Overrun() {}

  public static void main(String[] args) {
    Library.load();
    for (int i = 0; i < 100; i++) {
      NativeRegion three = Native.region(new float[3]);
      // This gate claims two of its source's floats, and takes three from the second on.
      Tape tape = NativeRegion.begin(three, Tape.Kind.GATES).put(0).putFloat(0).put(3);
      tape.run(three, 0, 3).run(three, 1, 2).run(three, 0, 3).run(three, 0, 3).run(three, 0, 3);
      tape.end(0);
    }
  }
}

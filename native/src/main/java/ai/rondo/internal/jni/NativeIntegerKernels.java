package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.Scratch;

/** The native quantised product, with panels two vectors wide. */
final class NativeIntegerKernels implements IntegerKernels {
  private static final int CALL_FLOATS = 1 << 20;

  private final int lanes;

  NativeIntegerKernels(Library library) {
    lanes = library.width();
  }

  @Override
  public int columnUnit() {
    return 2 * lanes;
  }

  @Override
  public ByteMultiplier multiplier(int rows, int depth, int columns, Scratch scratch) {
    return new NativeByteMultiplier(lanes, depth, scratch);
  }

  @Override
  public void widen(float[] range, float[] x, int at, int n) {
    Ranges.checkRun(x.length, at, n);
    for (int done = 0, count; done < n; done += count) {
      count = Math.min(CALL_FLOATS, n - done);
      long bits = range(x, at + done, count);
      range[0] = Math.min(range[0], Float.intBitsToFloat((int) bits));
      range[1] = Math.max(range[1], Float.intBitsToFloat((int) (bits >>> Integer.SIZE)));
    }
  }

  private static native long range(float[] x, int at, int n);
}

package ai.rondo.internal.jni;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.kernel.scalar.ScalarProvider;
import java.util.Arrays;
import java.util.Random;

/** What the tests of the native kernels share. */
final class Native {
  static final KernelProvider SCALAR = new ScalarProvider();

  /** Lends arrays of just the length asked for, full of NaN. */
  static final Scratch SCRATCH =
      (type, length) -> {
        float[] leftovers = new float[length];
        Arrays.fill(leftovers, Float.NaN);
        return () -> leftovers;
      };

  private Native() {}

  /** Returns the native kernels, or skips the test if the build found no C compiler. */
  static KernelProvider kernels() {
    String architecture = System.getProperty("os.arch").replace("amd64", "x86_64");
    assumeTrue(
        Native.class.getResource(architecture + "-cpu.so") != null
            || Boolean.getBoolean("rondo.native.required"),
        "the native kernels were not built");
    return new NativeExtension().extend(SCALAR);
  }

  /** Returns floats from −bound to bound. */
  static float[] floats(Random random, int length, float bound) {
    float[] floats = new float[length];
    for (int i = 0; i < length; i++) {
      floats[i] = bound * (2 * random.nextFloat() - 1);
    }
    return floats;
  }
}

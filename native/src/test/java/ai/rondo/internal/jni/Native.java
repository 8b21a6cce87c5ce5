package ai.rondo.internal.jni;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Backends;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.kernel.scalar.ScalarProvider;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What the tests of the native kernels share. */
final class Native {
  static final KernelProvider SCALAR = new ScalarProvider();

  private static final Pages PAGES =
      System.getProperty(GuardedPages.LIBRARY) == null ? new Pages() : new GuardedPages();

  /** Lends regions of just the length asked for, full of NaN. */
  static final Scratch SCRATCH =
      (type, length) -> {
        float[] leftovers = new float[length];
        Arrays.fill(leftovers, Float.NaN);
        Region region = region(leftovers);
        return () -> region;
      };

  /** Gives each array a region of its own, and null for null. */
  interface Copies {
    Region of(float[] array);
  }

  private Native() {}

  /** Returns the native kernels, or skips the test if the build found no C compiler. */
  static KernelProvider kernels() {
    String architecture = System.getProperty("os.arch").replace("amd64", "x86_64");
    assumeTrue(
        Native.class.getResource(architecture + "-cpu.so") != null
            || Boolean.getBoolean("rondo.native.required"),
        "the native kernels were not built");
    return new NativeProvider(Library.load(), SCALAR, PAGES);
  }

  /** Returns the formats of weights that the loaded library has products in. */
  static WeightFormat[] formats() {
    return Stream.of(WeightFormat.values())
        .filter(format -> !format.isInteger() || Library.load().multipliesIn(format))
        .toArray(WeightFormat[]::new);
  }

  /** Returns a view of kernels in which they take arrays and regions alike as objects. */
  static Backend backend(KernelProvider provider) {
    return new Backend(() -> provider, Backends.create(false, 1).workers(), Set.of());
  }

  /** Returns a copy off the heap, on which each command runs at once. */
  static NativeRegion region(float[] values) {
    NativeRegion region = NativeRegion.constant(PAGES, values.length);
    region.write(0, values, 0, values.length);
    return region;
  }

  /** Makes a call on copies of arrays, and then brings what it wrote back to the arrays. */
  static void onCopies(Consumer<Copies> call) {
    IdentityHashMap<float[], Region> copies = new IdentityHashMap<>();
    call.accept(array -> array == null ? null : copies.computeIfAbsent(array, Native::region));
    copies.forEach((array, region) -> region.read(0, array, 0, array.length));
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

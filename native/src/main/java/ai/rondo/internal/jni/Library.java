package ai.rondo.internal.jni;

import ai.rondo.internal.file.PackedLibrary;
import ai.rondo.internal.kernel.WeightFormat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The library of kernels for this processor, loaded from the jar. */
final class Library {
  /** Names the variant to load in place of the best one. */
  private static final String VARIANT = "rondo.native.variant";

  // The variants, from the slowest to the fastest, in the order of the bits in cpu.c.
  private static final List<String> X86 = List.of("avx2", "avxvnni", "avx512", "avx512vnni");
  private static final List<String> ARM = List.of("neon", "neondot");

  /** Starts the names of the variants that exist only in test builds. */
  private static final String EMULATED = "emulated";

  private static @Nullable Library loaded;

  private final String variant;
  private final int width = lanes();

  private Library(String variant) {
    this.variant = variant;
  }

  /** Returns its instruction set, such as {@code avx2}. */
  String variant() {
    return variant;
  }

  /** Returns the floats in one of its vectors. */
  int width() {
    return width;
  }

  /** Returns whether it has products in an integer format; see rounding.h. */
  boolean multipliesIn(WeightFormat format) {
    return format == WeightFormat.INT8
        ? variant.endsWith("vnni") || ARM.contains(variant)
        : !ARM.contains(variant);
  }

  /** Returns whether one instruction both multiplies integers and adds them to a sum. */
  boolean hasDotProducts() {
    return variant.endsWith("vnni") || variant.equals("neondot");
  }

  /**
   * Loads the library, unless this class loader already has.
   *
   * @throws UnsupportedOperationException if it cannot; the message says why, and what to do
   */
  static synchronized Library load() {
    if (loaded == null) {
      String architecture = PackedLibrary.architecture();
      link(architecture + "-cpu");
      List<String> all = architecture.equals("x86_64") ? X86 : ARM;
      List<String> runnable = new ArrayList<>();
      for (int i = 0, bits = runnable(); i < all.size(); i++) {
        if ((bits >> i & 1) != 0) {
          runnable.add(all.get(i));
        }
      }
      String variant = choose(architecture, runnable);
      link(architecture + "-" + variant);
      loaded = new Library(variant);
    }
    return loaded;
  }

  private static String choose(String architecture, List<String> runnable) {
    if (runnable.isEmpty()) {
      throw new UnsupportedOperationException("the processor lacks AVX2, FMA or F16C");
    }
    String asked = System.getProperty(VARIANT);
    if (asked == null) {
      int best = runnable.size() - 1;
      while (best > 0
          && Library.class.getResource(architecture + "-" + runnable.get(best) + ".so") == null) {
        best--;
      }
      return runnable.get(best);
    }
    if (!runnable.contains(asked) && !asked.startsWith(EMULATED)) {
      throw new UnsupportedOperationException(
          VARIANT + " is " + asked + ", and this processor can run only " + runnable);
    }
    return asked;
  }

  private static void link(String name) {
    PackedLibrary.load(Library.class, name, System::load);
  }

  /** Returns a bit for each of the architecture's variants that the processor can run. */
  private static native int runnable();

  private static native int lanes();

  /** Returns what the library's dot product needs added to each 8-bit weight. */
  static native int shift();

  static native long addressOf(ByteBuffer direct);

  /** Runs the commands in so many words. */
  static native void execute(long address, int words);
}

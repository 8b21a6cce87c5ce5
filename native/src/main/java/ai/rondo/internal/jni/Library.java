package ai.rondo.internal.jni;

import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;

import ai.rondo.internal.kernel.WeightFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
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
      String architecture = architecture();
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

  private static String architecture() {
    String system = System.getProperty("os.name");
    String processor = System.getProperty("os.arch");
    if (!system.equals("Linux") || !List.of("amd64", "x86_64", "aarch64").contains(processor)) {
      throw new UnsupportedOperationException(
          "this is " + system + " on " + processor + ", and it needs Linux on x86-64 or aarch64");
    }
    return processor.equals("aarch64") ? processor : "x86_64";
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

  /**
   * Loads a private copy, which is deleted at once. A VM lets only one class loader have a file, so
   * with a copy each, a redeployed application gets the kernels too.
   */
  private static void link(String name) {
    try (InputStream packed = Library.class.getResourceAsStream(name + ".so")) {
      if (packed == null) {
        throw new UnsupportedOperationException(
            "its jar has no " + name + ".so: build it on Linux, with a C compiler for that target");
      }
      Path copy = newPrivateFile("rondo-" + name + "-");
      try {
        try (OutputStream file = Files.newOutputStream(copy)) {
          packed.transferTo(file);
        }
        loadAndBind(copy);
      } finally {
        Files.delete(copy);
      }
    } catch (IllegalCallerException | SecurityException e) {
      Module module = Library.class.getModule();
      throw new UnsupportedOperationException(
          "native access is denied: start Java with --enable-native-access="
              + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
          e);
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new UnsupportedOperationException(
          "it cannot be loaded from the temporary folder ("
              + e
              + "): set java.io.tmpdir to one that"
              + " can be written and is not mounted noexec",
          e);
    }
  }

  /**
   * Loads a library, which then binds its functions to this class's native methods. It must be told
   * the name of the class, since an application may have relocated our packages. Loading takes no
   * argument, so the name travels as that of the thread, which no other loader can disturb.
   */
  private static void loadAndBind(Path library) {
    Thread thread = Thread.currentThread();
    String name = thread.getName();
    thread.setName(Library.class.getName().replace('.', '/'));
    try {
      System.load(library.toString());
    } finally {
      thread.setName(name);
    }
  }

  /**
   * Creates a temporary file that no other user can open. {@link Files#createTempFile} would start
   * the security providers for its name, which takes a fresh JVM tens of milliseconds, so it serves
   * only if the name is taken.
   */
  private static Path newPrivateFile(String prefix) throws IOException {
    Path file = Path.of(System.getProperty("java.io.tmpdir"), prefix + System.nanoTime() + ".so");
    try {
      return Files.createFile(file, asFileAttribute(EnumSet.of(OWNER_READ, OWNER_WRITE)))
          .toAbsolutePath();
    } catch (FileAlreadyExistsException e) {
      return Files.createTempFile(prefix, ".so").toAbsolutePath();
    }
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

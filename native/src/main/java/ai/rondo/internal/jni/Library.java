package ai.rondo.internal.jni;

import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The library of kernels for this processor, loaded from the jar. */
final class Library {
  /** Names the variant to load in place of the best one. */
  private static final String VARIANT = "rondo.native.variant";

  // The variants, in the order of the levels in cpu.c. Each level can run those before it.
  private static final List<String> X86 = List.of("avx2", "avx512", "avx512vnni");
  private static final List<String> ARM = List.of("neon", "neondot");

  /** Exists only in test builds, and runs wherever AVX2 does. */
  private static final String EMULATED = "emulated512";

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

  /**
   * Loads the library, unless this class loader already has.
   *
   * @throws UnsupportedOperationException if it cannot; the message says why, and what to do
   */
  static synchronized Library load() {
    if (loaded == null) {
      String architecture = architecture();
      link(architecture + "-cpu");
      String variant =
          choose(architecture, (architecture.equals("x86_64") ? X86 : ARM).subList(0, level()));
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
    if (!runnable.contains(asked) && !asked.equals(EMULATED)) {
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
        System.load(copy.toString());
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

  /** Returns how many of the architecture's variants the processor can run. */
  private static native int level();

  private static native int lanes();
}

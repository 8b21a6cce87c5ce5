package ai.rondo.internal.file;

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
import java.util.function.Consumer;

/** Loads a C library out of a jar, for the optional modules that have one. */
public final class PackedLibrary {
  private PackedLibrary() {}

  /**
   * Returns {@code x86_64} or {@code aarch64}.
   *
   * @throws UnsupportedOperationException on any other platform than Linux on these
   */
  public static String architecture() {
    String system = System.getProperty("os.name");
    String processor = System.getProperty("os.arch");
    if (!system.equals("Linux") || !List.of("amd64", "x86_64", "aarch64").contains(processor)) {
      throw new UnsupportedOperationException(
          "this is " + system + " on " + processor + ", and it needs Linux on x86-64 or aarch64");
    }
    return processor.equals("aarch64") ? processor : "x86_64";
  }

  /**
   * Loads a private copy, which is deleted at once. A VM lets only one class loader have a file, so
   * with a copy each, a redeployed application gets the library too.
   *
   * @param owner the class that has the native methods, beside which the jar holds {@code name.so}
   * @param load calls {@code System.load} on a path. It is the owner's, because the JVM gives a
   *     library to the class loader of the class that calls
   * @throws UnsupportedOperationException if it cannot; the message says why, and what to do
   */
  public static void load(Class<?> owner, String name, Consumer<String> load) {
    try (InputStream packed = owner.getResourceAsStream(name + ".so")) {
      if (packed == null) {
        throw new UnsupportedOperationException(
            "its jar has no " + name + ".so: build it on Linux, with a C compiler for that target");
      }
      Path copy = newPrivateFile("rondo-" + name + "-");
      try {
        try (OutputStream file = Files.newOutputStream(copy)) {
          packed.transferTo(file);
        }
        loadAndBind(copy, owner, load);
      } finally {
        Files.delete(copy);
      }
    } catch (IllegalCallerException | SecurityException e) {
      Module module = owner.getModule();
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
   * Loads a library, which then binds its functions to the owner's native methods. It must be told
   * the name of the class, since an application may have relocated our packages. Loading takes no
   * argument, so the name travels as that of the thread, which no other loader can disturb.
   */
  private static void loadAndBind(Path library, Class<?> owner, Consumer<String> load) {
    Thread thread = Thread.currentThread();
    String name = thread.getName();
    thread.setName(owner.getName().replace('.', '/'));
    try {
      load.accept(library.toString());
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
}

package ai.rondo.internal.plugin;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtEpDevice;
import ai.onnxruntime.OrtException;
import ai.rondo.error.FileAccessException;
import ai.rondo.error.RondoException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Loads the shim from the jar into both the JVM and onnxruntime, once. */
public final class ShimLibrary {
  private static final String PROVIDER = "Rondo";
  private static final String PLATFORM =
      System.getProperty("os.name") + "-" + System.getProperty("os.arch");

  private static boolean registered;

  private ShimLibrary() {}

  /** Returns whether this build holds a shim for this platform. */
  public static boolean isPresent() {
    return ShimLibrary.class.getResource(resource(PLATFORM)) != null;
  }

  /** Throws, saying how to get one, unless this build holds a shim for this platform. */
  public static void checkPresent() {
    read(PLATFORM);
  }

  /** Returns the devices by which onnxruntime knows Rondo, registering it first if need be. */
  public static synchronized List<OrtEpDevice> devices() throws OrtException {
    if (!registered) {
      register(read(PLATFORM));
      registered = true;
    }
    return OrtEnvironment.getEnvironment().getEpDevices().stream()
        .filter(device -> device.getEpName().equals(PROVIDER))
        .toList();
  }

  static byte[] read(String platform) {
    try (InputStream in = ShimLibrary.class.getResourceAsStream(resource(platform))) {
      if (in == null) {
        throw new RondoException(
            "this build of Rondo has no onnxruntime shim for "
                + platform
                + "; on Linux, build one with `mvn package -Dort.headers=FOLDER`, where FOLDER"
                + " holds onnxruntime_c_api.h (see docs/plugin.md)");
      }
      return in.readAllBytes();
    } catch (IOException e) {
      throw new FileAccessException(
          "cannot read the onnxruntime shim from its jar: " + e.getMessage(), e);
    }
  }

  private static void register(byte[] library) throws OrtException {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    try {
      Path file = Files.createTempFile("rondo-shim", ".so").toAbsolutePath();
      try {
        Files.write(file, library);
        // Both must load the same file, or onnxruntime's copy would not know the JVM.
        System.load(file.toString());
        environment.registerExecutionProviderLibrary(PROVIDER, file.toString());
      } finally {
        Files.delete(file);
      }
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new FileAccessException(
          "cannot load the onnxruntime shim from java.io.tmpdir, which must be writable and allow"
              + " execution: "
              + e.getMessage(),
          e);
    }
    Placeholders.declare();
  }

  private static String resource(String platform) {
    return "shim-" + platform + ".so";
  }
}

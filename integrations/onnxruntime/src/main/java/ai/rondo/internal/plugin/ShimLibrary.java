package ai.rondo.internal.plugin;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.error.RondoException;
import ai.rondo.internal.file.PackedLibrary;
import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Loads the shim from the jar into both the JVM and onnxruntime, once for each class loader. */
public final class ShimLibrary {
  /** The first release of onnxruntime whose interface has all that the shim uses. */
  private static final String OLDEST = "1.24";

  /** The first that is known to pass a claimed node the values which its subgraphs read. */
  private static final String PASSES_CAPTURES = "1.29";

  /** The name by which onnxruntime knows this class loader's copy. */
  private static @Nullable String registered;

  private ShimLibrary() {}

  /** Returns whether this build holds a shim for this platform. */
  public static boolean isPresent() {
    try {
      return Shim.class.getResource(name() + ".so") != null;
    } catch (UnsupportedOperationException otherPlatform) {
      return false;
    }
  }

  /** Adds Rondo to the options of onnxruntime's sessions. */
  public static void addTo(OrtSession.SessionOptions options, Settings settings)
      throws OrtException {
    String vendor = register();
    options.addExecutionProvider(
        OrtEnvironment.getEnvironment().getEpDevices().stream()
            .filter(device -> device.getEpVendor().equals(vendor))
            .toList(),
        settings.toProviderOptions());
  }

  /** Registers the shim unless that is done, and returns its name. If it can't, it says why. */
  public static synchronized String register() {
    while (registered == null) {
      checkVersion(OrtEnvironment.getEnvironment().getVersion());
      try {
        PackedLibrary.load(Shim.class, name(), ShimLibrary::load);
      } catch (UnsupportedOperationException e) {
        throw new RondoException(
            "Rondo's shim for onnxruntime does not load: " + e.getMessage(), e);
      }
    }
    return registered;
  }

  static void checkVersion(String version) {
    if (!isAtLeast(version, OLDEST)) {
      throw new RondoException(
          "onnxruntime is %s, and Rondo needs %s or later as its host: upgrade"
                  .formatted(version, OLDEST)
              + " com.microsoft.onnxruntime:onnxruntime, or run the model in an ai.rondo.Session");
    }
  }

  /** Returns whether Rondo can claim an {@code If}, a {@code Loop} or a {@code Scan} whole. */
  static boolean passesCaptures() {
    return isAtLeast(OrtEnvironment.getEnvironment().getVersion(), PASSES_CAPTURES);
  }

  private static boolean isAtLeast(String version, String release) {
    return Version.parse(version).compareTo(Version.parse(release)) >= 0;
  }

  private static String name() {
    return "shim-" + PackedLibrary.architecture();
  }

  /** Both must load the same file, or onnxruntime's copy would not know the JVM. */
  private static void load(String file) {
    System.load(file);
    Shim.connect();
    String unique = Path.of(file).getFileName().toString();
    try {
      OrtEnvironment.getEnvironment().registerExecutionProviderLibrary(unique, file);
    } catch (OrtException e) {
      throw new RondoException("onnxruntime refuses Rondo's shim: " + e.getMessage(), e);
    }
    Placeholders.declare();
    registered = unique;
  }
}

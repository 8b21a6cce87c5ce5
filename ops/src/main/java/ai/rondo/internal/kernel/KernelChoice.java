package ai.rondo.internal.kernel;

import ai.rondo.internal.kernel.scalar.ScalarProvider;
import ai.rondo.internal.kernel.vector.Species;
import ai.rondo.internal.kernel.vector.VectorProvider;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the quickest kernels that this JVM can run, once, and logs why if it falls back. */
final class KernelChoice {
  private static final String MODULE = "jdk.incubator.vector";

  static final KernelProvider BEST = choose();

  private KernelChoice() {}

  private static KernelProvider choose() {
    String obstacle = findVectorObstacle();
    KernelProvider java = obstacle == null ? loadVector() : new ScalarProvider();
    KernelProvider extended = extend(java);
    if (extended != null) {
      return extended;
    }
    if (obstacle != null) {
      warn("Rondo uses its slower scalar kernels because " + obstacle);
    }
    return java;
  }

  private static @Nullable KernelProvider extend(KernelProvider java) {
    if ("false".equalsIgnoreCase(System.getProperty("rondo.native"))) {
      return null;
    }
    try {
      KernelExtension extension = findExtension();
      return extension == null ? null : extension.extend(java);
    } catch (UnsupportedOperationException e) {
      warn("Rondo uses its Java kernels, not rondo-native, because " + e.getMessage());
    } catch (ReflectiveOperationException | ServiceConfigurationError | LinkageError e) {
      warn(
          "Rondo uses its Java kernels, not rondo-native, because its classes are incomplete ("
              + e
              + "): keep all of that jar, in the same version as rondo-ops");
    }
    return null;
  }

  /** Returns the service of rondo-native, or null if the application lacks that jar. */
  private static @Nullable KernelExtension findExtension() throws ReflectiveOperationException {
    Optional<KernelExtension> listed =
        ServiceLoader.load(KernelExtension.class, KernelChoice.class.getClassLoader()).findFirst();
    if (listed.isPresent()) {
      return listed.get();
    }
    // Relocation renames a service's file only on request, but it always rewrites this string.
    Class<?> relocated =
        Class.forName(KernelChoice.class.getModule(), "ai.rondo.internal.jni.NativeExtension");
    return relocated == null ? null : (KernelExtension) relocated.getConstructor().newInstance();
  }

  /** Says why the vector kernels would be slow, and what to do about it; null if they are fast. */
  private static @Nullable String findVectorObstacle() {
    Optional<Module> module = ModuleLayer.boot().findModule(MODULE);
    if (module.isEmpty()) {
      return "the Vector API is absent: start Java with --add-modules " + MODULE;
    }
    String noCompiler = VmOptions.whyNoC2();
    if (noCompiler != null) {
      return noCompiler;
    }
    KernelChoice.class.getModule().addReads(module.get());
    int bits = Float.SIZE * Species.LANES;
    if (bits < 128) {
      return "vectors are only " + bits + " bits wide: remove any -XX:MaxVectorSize flag";
    }
    // An x86 this old may lack AVX, and then C2 cannot compile the masks in the kernels.
    boolean x86 = Set.of("amd64", "x86_64").contains(System.getProperty("os.arch", ""));
    boolean forced = System.getProperty("rondo.vector.bits") != null;
    return x86 && bits == 128 && !Species.FMA && !forced
        ? "the processor has only 128-bit vectors and no FMA: in a virtual machine, expose the"
            + " host's"
        : null;
  }

  /** Returning the interface keeps the JVM from loading the vector classes until this is called. */
  private static KernelProvider loadVector() {
    return new VectorProvider();
  }

  private static void warn(String message) {
    System.getLogger("ai.rondo").log(Level.WARNING, message);
  }
}

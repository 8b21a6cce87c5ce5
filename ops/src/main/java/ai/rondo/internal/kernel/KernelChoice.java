package ai.rondo.internal.kernel;

import ai.rondo.internal.kernel.scalar.ScalarProvider;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the quickest kernels that this JVM can run, once, and logs why if it falls back. */
final class KernelChoice {
  private static final String MODULE = "jdk.incubator.vector";
  private static final String PACKAGE = "ai.rondo.internal.kernel.vector.";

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
      Optional<KernelExtension> extension =
          ServiceLoader.load(KernelExtension.class, KernelChoice.class.getClassLoader())
              .findFirst();
      return extension.isPresent() ? extension.get().extend(java) : null;
    } catch (UnsupportedOperationException | ServiceConfigurationError | LinkageError e) {
      warn("Rondo uses its Java kernels, not rondo-native, because " + e.getMessage());
      return null;
    }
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
    int bits = Float.SIZE * (Integer) species("LANES");
    if (bits < 128) {
      return "vectors are only " + bits + " bits wide: remove any -XX:MaxVectorSize flag";
    }
    // An x86 this old may lack AVX, and then C2 cannot compile the masks in the kernels.
    boolean x86 = Set.of("amd64", "x86_64").contains(System.getProperty("os.arch", ""));
    boolean forced = System.getProperty("rondo.vector.bits") != null;
    return x86 && bits == 128 && !(Boolean) species("FMA") && !forced
        ? "the processor has only 128-bit vectors and no FMA: in a virtual machine, expose the"
            + " host's"
        : null;
  }

  /** The vector classes are loaded by name, so that nothing else links against their module. */
  private static KernelProvider loadVector() {
    try {
      return Class.forName(PACKAGE + "VectorProvider")
          .asSubclass(KernelProvider.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot load the vector kernels", e);
    }
  }

  private static Object species(String constant) {
    try {
      return Class.forName(PACKAGE + "Species").getField(constant).get(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot read " + constant, e);
    }
  }

  private static void warn(String message) {
    System.getLogger("ai.rondo").log(Level.WARNING, message);
  }
}

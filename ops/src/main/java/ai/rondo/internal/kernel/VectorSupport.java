package ai.rondo.internal.kernel;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides once whether the vector kernels would be fast in this JVM, and loads them by name. */
final class VectorSupport {
  private static final String MODULE = "jdk.incubator.vector";
  private static final String PACKAGE = "ai.rondo.internal.kernel.vector.";

  /** Why the vector kernels aren't used, and what to do about it; null if they are. */
  static final @Nullable String OBSTACLE = findObstacle();

  static {
    if (OBSTACLE != null) {
      System.getLogger("ai.rondo")
          .log(
              System.Logger.Level.WARNING,
              "Rondo uses its slower scalar kernels because " + OBSTACLE);
    }
  }

  private VectorSupport() {}

  /** Returns the width of a vector. */
  static int bits() {
    return Float.SIZE * (Integer) species("LANES");
  }

  static boolean hasFma() {
    return (Boolean) species("FMA");
  }

  /** Makes the kernels of this simple class name. */
  static Object instantiate(String name) {
    try {
      return Class.forName(PACKAGE + name).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot load " + name, e);
    }
  }

  private static @Nullable String findObstacle() {
    Optional<Module> module = ModuleLayer.boot().findModule(MODULE);
    if (module.isEmpty()) {
      return "the Vector API is absent: start Java with --add-modules " + MODULE;
    }
    // HotSpot's description of itself says this much, and is far quicker than its management bean.
    String mode = System.getProperty("java.vm.info", "");
    if (!System.getProperty("java.vm.name", "").contains("Server VM")
        || mode.contains("interpreted")
        || mode.contains("emulated-client")) {
      return "the C2 compiler is off: use HotSpot without -Xint or -XX:TieredStopAtLevel";
    }
    VectorSupport.class.getModule().addReads(module.get());
    if (bits() < 128) {
      return "vectors are only " + bits() + " bits wide: remove any -XX:MaxVectorSize flag";
    }
    // An x86 this old may lack AVX, and then C2 cannot compile the masks in the kernels.
    boolean x86 = Set.of("amd64", "x86_64").contains(System.getProperty("os.arch", ""));
    boolean forced = System.getProperty("rondo.vector.bits") != null;
    return x86 && bits() == 128 && !hasFma() && !forced
        ? "the processor has only 128-bit vectors and no FMA: in a virtual machine, expose the"
            + " host's"
        : null;
  }

  private static Object species(String constant) {
    try {
      return Class.forName(PACKAGE + "Species").getField(constant).get(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot read " + constant, e);
    }
  }
}

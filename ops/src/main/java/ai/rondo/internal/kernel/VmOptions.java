package ai.rondo.internal.kernel;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the virtual machine says of its compiler, processor and heap. */
public final class VmOptions {
  /** Null if the VM is not HotSpot, or if its image leaves out {@code jdk.management}. */
  private static final @Nullable HotSpotDiagnosticMXBean HOTSPOT = findBean();

  private VmOptions() {}

  /** Returns whether the JIT compiler has a fused multiply-add, or a guess if the VM won't say. */
  public static boolean usesFma(boolean guess) {
    return flag("UseFMA", guess);
  }

  /** Says why hot code will not reach the C2 compiler, and what to do; null if it will. */
  static @Nullable String whyNoC2() {
    if (!System.getProperty("java.vm.name", "").contains("Server VM")) {
      return "this VM has no C2 compiler: use HotSpot's server VM";
    }
    if (flag("UseJVMCICompiler", false)) {
      return "the Graal compiler takes the place of C2: start Java with -XX:-UseJVMCICompiler";
    }
    boolean stopsEarly = flag("TieredCompilation", true) && number("TieredStopAtLevel", 4) < 4;
    if (!flag("UseCompiler", true)
        || stopsEarly
        || flag("NeverActAsServerClassMachine", false)
        || option("CompilationMode", "").equals("quick-only")) {
      return "the C2 compiler is off: remove -Xint, -XX:TieredStopAtLevel and the like";
    }
    return null;
  }

  /** Returns the bytes before the first element of a float array. */
  static int arrayHeaderBytes() {
    if (flag("UseCompactObjectHeaders", false)) {
      return 12;
    }
    if (flag("UseCompressedClassPointers", true)) {
      return 16;
    }
    return Runtime.version().feature() >= 23 ? 20 : 24;
  }

  /** Returns the size of G1's regions, or 0 under another collector. */
  static int regionBytes() {
    return flag("UseG1GC", false) ? number("G1HeapRegionSize", 0) : 0;
  }

  private static boolean flag(String name, boolean fallback) {
    return Boolean.parseBoolean(option(name, String.valueOf(fallback)));
  }

  private static int number(String name, int fallback) {
    return Integer.parseInt(option(name, String.valueOf(fallback)));
  }

  private static String option(String name, String fallback) {
    try {
      return HOTSPOT == null ? fallback : HOTSPOT.getVMOption(name).getValue();
    } catch (IllegalArgumentException | SecurityException e) {
      return fallback; // This VM has no such option, or keeps it locked at its default.
    }
  }

  private static @Nullable HotSpotDiagnosticMXBean findBean() {
    Optional<Module> module = ModuleLayer.boot().findModule("jdk.management");
    if (module.isEmpty()) {
      return null;
    }
    try {
      return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    } catch (IllegalArgumentException | SecurityException e) {
      return null;
    }
  }
}

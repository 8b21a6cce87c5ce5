package ai.rondo.internal.kernel;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import javax.management.JMException;
import javax.management.ObjectName;

/** What the management beans tell a {@link WarmUp}, if this JVM's image has them. */
final class CompilerWatch {
  private static final boolean MANAGED =
      ModuleLayer.boot().findModule("jdk.management").isPresent();

  private CompilerWatch() {}

  /** Returns how long this thread has run or, where that isn't known, the time of day. */
  static long threadNanos() {
    long nanos = MANAGED ? Beans.threadNanos() : -1;
    return nanos < 0 ? System.nanoTime() : nanos;
  }

  /**
   * Returns whether a method of Rondo or of the Vector API is known to be queued or in compilation.
   */
  static boolean hasKernelsWaiting() {
    String queue = MANAGED ? Beans.compileQueue() : "";
    return queue.contains("ai.rondo.") || queue.contains(".vector.");
  }

  /** This class is loaded only if the modules that it links against are there. */
  private static final class Beans {
    static long threadNanos() {
      ThreadMXBean threads = ManagementFactory.getThreadMXBean();
      try {
        return threads.getCurrentThreadCpuTime();
      } catch (UnsupportedOperationException e) {
        return -1; // A virtual thread has no clock of its own.
      }
    }

    /**
     * Returns what {@code jcmd Compiler.queue} prints, or nothing if this VM has no such command.
     */
    static String compileQueue() {
      try {
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        return String.valueOf(
            ManagementFactory.getPlatformMBeanServer()
                .invoke(commands, "compilerQueue", null, null));
      } catch (JMException | SecurityException e) {
        return "";
      }
    }
  }
}

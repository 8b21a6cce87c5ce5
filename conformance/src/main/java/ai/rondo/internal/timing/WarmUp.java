package ai.rondo.internal.timing;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Brings a call up to full speed. */
public final class WarmUp {
  private static final long WINDOW_MILLIS = 300;
  private static final long IDLE_MILLIS = 10;
  private static final int IDLE_WINDOWS = 3;

  private WarmUp() {}

  /**
   * Repeats a call until the JIT compiler has gone quiet, and returns whether it did so in time.
   */
  public static boolean untilCompiled(Runnable call, Duration limit) {
    long start = System.nanoTime();
    int idle = 0;
    while (idle < IDLE_WINDOWS && System.nanoTime() - start < limit.toNanos()) {
      long compiled = compilationMillis();
      long window = System.nanoTime();
      do {
        call.run();
      } while (System.nanoTime() - window < TimeUnit.MILLISECONDS.toNanos(WINDOW_MILLIS));
      idle = compilationMillis() - compiled <= IDLE_MILLIS ? idle + 1 : 0;
    }
    return idle == IDLE_WINDOWS;
  }

  private static long compilationMillis() {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    return compiler != null && compiler.isCompilationTimeMonitoringSupported()
        ? compiler.getTotalCompilationTime()
        : 0;
  }
}

package ai.rondo.internal.kernel;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Repeats a call until the JIT compiler has finished with it. The call is timed in short windows. A
 * window is quiet if the call got no quicker, no {@link Rehearsal} is under way, and none of
 * Rondo's methods is in the compiler's queue. The warm-up ends after an unbroken stretch of quiet
 * windows. That stretch is measured in the thread's processor time, so it lasts longer on a busy
 * machine, where compiling takes longer too.
 */
public final class WarmUp {
  /** The longest that a warm-up takes, unless the caller says otherwise. */
  private static final Duration LIMIT = Duration.ofSeconds(20);

  private static final long WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
  private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(750);

  /** The quiet stretch has at least this many windows, however long one call takes. */
  private static final int QUIET_WINDOWS = 3;

  /** A window is quicker only if its calls take less than this share of the best time so far. */
  private static final double QUICKER = 0.9;

  private WarmUp() {}

  /** Warms up within the usual limit, and logs it if that was not enough. */
  public static void untilCompiled(Runnable call) {
    if (!untilCompiled(call, LIMIT) && !Thread.currentThread().isInterrupted()) {
      System.getLogger("ai.rondo")
          .log(
              Level.WARNING,
              "warmUp stopped after "
                  + LIMIT.toSeconds()
                  + " s, before the JVM had compiled the model's code: pass it a longer limit");
    }
  }

  /**
   * Calls at least once, and starts no call after the limit or an interrupt.
   *
   * @return whether the compiler was done by then
   */
  public static boolean untilCompiled(Runnable call, Duration limit) {
    long start = System.nanoTime();
    call.run();
    double best = Double.POSITIVE_INFINITY;
    long quietNanos = 0;
    int quietWindows = 0;
    while (quietNanos < QUIET_NANOS || quietWindows < QUIET_WINDOWS) {
      long window = System.nanoTime();
      long before = 0;
      int calls = 0;
      do {
        if (isOver(start, limit)) {
          return false;
        }
        before = calls == 0 ? CompilerWatch.threadNanos() : before;
        call.run();
        calls++;
      } while (System.nanoTime() - window < WINDOW_NANOS);
      long spent = CompilerWatch.threadNanos() - before;
      boolean quicker = spent < QUICKER * best * calls;
      best = quicker ? spent / (double) calls : best;
      boolean quiet = !quicker && !Rehearsal.isAnyUnderWay() && !CompilerWatch.hasKernelsWaiting();
      quietNanos = quiet ? quietNanos + spent : 0;
      quietWindows = quiet ? quietWindows + 1 : 0;
    }
    return true;
  }

  private static boolean isOver(long start, Duration limit) {
    return limit.compareTo(Duration.ofNanos(System.nanoTime() - start)) <= 0
        || Thread.currentThread().isInterrupted();
  }
}

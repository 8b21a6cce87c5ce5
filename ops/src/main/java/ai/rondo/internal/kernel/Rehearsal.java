package ai.rondo.internal.kernel;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gets a vector kernel compiled off the caller's thread. Until the JIT compiler has dealt with it,
 * such a kernel is tens of times slower than a plain loop. So callers use a plain loop that gives
 * the same bits, while a daemon thread runs the kernel on made-up data until it has caught up.
 *
 * <p>The thread ends soon after the callers stop, and goes on when they come back. While it runs it
 * keeps Rondo's classes loaded, which must not outlast an application that a server has dropped.
 */
public abstract class Rehearsal {
  /** After this long, a kernel is taken into use whatever its speed. */
  private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(10);

  /**
   * The trials in a row that the kernel must win, so that a pause of the thread decides nothing.
   */
  private static final int WINS = 8;

  /** A kernel wins within this factor, since the compiler may vectorise the plain loop as well. */
  private static final int LEEWAY = 2;

  /** The thread works and rests in turns of this length, to leave the compiler a processor. */
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /** The thread ends after this long without a call for a kernel that is not ready. */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /**
   * The rehearsals to come, with the one under way at the head. A thread runs while there is one.
   */
  private static final Queue<Rehearsal> WAITING = new ArrayDeque<>();

  /** For tests: if not null, what every rehearsal answers. */
  static volatile @Nullable Boolean forced;

  /** Set by callers, and cleared by the thread when it has seen that. */
  private static volatile boolean inDemand;

  /** When the thread last saw {@link #inDemand}. */
  private static long demandSeen;

  private volatile boolean asked;
  private volatile boolean over;
  private long nanosLeft = LIMIT_NANOS;

  /** Returns some microseconds of work for the vector kernel, or the same for the plain loop. */
  protected abstract Runnable trial(boolean vector);

  /** Returns ordinary positive numbers for a trial. */
  protected static float[] samples(int length) {
    float[] samples = new float[length];
    for (int i = 0; i < length; i++) {
      samples[i] = 0.1f * (1 + i % 50);
    }
    return samples;
  }

  /** Returns whether the kernel is ready for use. The first call starts the rehearsal. */
  public final boolean isOver() {
    Boolean answer = forced;
    if (answer != null) {
      return answer;
    }
    if (over) {
      return true;
    }
    if (!inDemand) {
      inDemand = true;
    }
    if (!asked) {
      ask();
    }
    return over;
  }

  /** Returns whether some kernel that was asked for is not yet in use. */
  static boolean isAnyUnderWay() {
    synchronized (WAITING) {
      return !WAITING.isEmpty();
    }
  }

  private void ask() {
    synchronized (WAITING) {
      if (asked) {
        return;
      }
      asked = true;
      try {
        if (WAITING.isEmpty()) {
          Thread thread = new Thread(null, Rehearsal::rehearseAll, "rondo-rehearsal", 0, false);
          thread.setDaemon(true);
          thread.setContextClassLoader(null);
          thread.start();
        }
        WAITING.add(this);
      } catch (OutOfMemoryError | SecurityException e) {
        over = true; // Without a thread, the kernel warms up on the callers' work.
      }
    }
  }

  private static void rehearseAll() {
    Rehearsal next;
    synchronized (WAITING) {
      next = WAITING.peek();
    }
    while (next != null) {
      try {
        next.over = next.rehearse();
      } catch (OutOfMemoryError e) {
        next.over = true; // The kernel warms up on the callers' work instead.
      }
      synchronized (WAITING) {
        WAITING.remove();
        next.asked = next.over;
        next = WAITING.peek();
      }
    }
  }

  /** Returns whether the rehearsal is over, or false if it was broken off for lack of callers. */
  private boolean rehearse() {
    Runnable vector = trial(true);
    Runnable plain = trial(false);
    long deadline = System.nanoTime() + nanosLeft;
    long rested = System.nanoTime();
    for (int wins = 0; wins < WINS && nanosLeft > 0; nanosLeft = deadline - System.nanoTime()) {
      if (!hasCallers()) {
        return false;
      }
      wins = nanos(vector) < LEEWAY * nanos(plain) ? wins + 1 : 0;
      if (System.nanoTime() - rested > TURN_NANOS) {
        LockSupport.parkNanos(TURN_NANOS);
        rested = System.nanoTime();
      }
    }
    return true;
  }

  private static boolean hasCallers() {
    if (inDemand) {
      inDemand = false;
      demandSeen = System.nanoTime();
    }
    return System.nanoTime() - demandSeen < PATIENCE_NANOS;
  }

  private static long nanos(Runnable trial) {
    long start = System.nanoTime();
    trial.run();
    return System.nanoTime() - start;
  }
}

package ai.rondo.internal.kernel;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gets a family of vector kernels compiled off the caller's thread. Until the JIT compiler has
 * compiled such a kernel, it is tens of times slower than a plain loop. So each kernel asks {@link
 * #isOver} and, if the answer is no, runs a plain loop that gives the same bits. Meanwhile a daemon
 * thread times the family on made-up data, both ways, until the vector code has caught up.
 *
 * <p>The thread ends soon after the callers stop, and starts again when they come back. A running
 * thread keeps Rondo's classes loaded, which would be a leak in a server that has undeployed the
 * application.
 */
public abstract class Rehearsal {
  /** After this long, a family is taken into use whatever its speed. */
  private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** The vector code must win this many trials in a row, so that one pause decides nothing. */
  private static final int WINS = 8;

  /** It wins within this factor, since the compiler may vectorise the plain loops as well. */
  private static final int LEEWAY = 2;

  /** The thread works and rests in turns of this length, to leave the compiler a processor. */
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /** The thread ends after this long without a call for a kernel that is not ready. */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** The rehearsals that callers are waiting for. The thread runs while there is one. */
  private static final List<Rehearsal> WAITING = new ArrayList<>();

  /**
   * If not null, the answer of every rehearsal that is not over. Tests and CI set {@code
   * -Drondo.rehearsal=false}, so that they reach the vector kernels from the first call.
   */
  static volatile @Nullable Boolean forced =
      "false".equals(System.getProperty("rondo.rehearsal")) ? true : null;

  private static volatile @Nullable Thread thread;

  /** Whether the trial that the thread is running should take the vector code. */
  private static boolean triesVectors;

  /** Set by callers, and cleared by the thread when it has seen that. */
  private static volatile boolean inDemand;

  private final int gain;
  private volatile boolean asked;
  private volatile boolean over;
  private long nanosLeft = LIMIT_NANOS;
  private int wins;
  private @Nullable Runnable work;

  /** Takes a rank for how much the vector code gains. The highest is rehearsed first. */
  protected Rehearsal(int gain) {
    this.gain = gain;
  }

  /** Returns some microseconds of work that calls every kernel of the family. */
  protected abstract Runnable trial();

  /** Returns ordinary positive numbers for a trial. */
  protected static float[] samples(int length) {
    float[] samples = new float[length];
    for (int i = 0; i < length; i++) {
      samples[i] = 0.1f * (1 + i % 50);
    }
    return samples;
  }

  /** Returns whether to run the vector code. The first call starts the rehearsal. */
  public final boolean isOver() {
    return over || answerEarly();
  }

  /** Returns whether some family that was asked for is not yet in use. */
  static boolean isAnyUnderWay() {
    return thread != null;
  }

  private boolean answerEarly() {
    if (Thread.currentThread().equals(thread)) {
      return triesVectors;
    }
    Boolean answer = forced;
    if (answer != null) {
      return answer;
    }
    if (!inDemand) {
      inDemand = true;
    }
    if (!asked) {
      ask();
    }
    return over;
  }

  private void ask() {
    synchronized (WAITING) {
      if (asked) {
        return;
      }
      asked = true;
      try {
        if (thread == null) {
          Thread started = new Thread(null, Rehearsal::rehearseAll, "rondo-rehearsal", 0, false);
          started.setDaemon(true);
          started.setContextClassLoader(null);
          started.start();
          thread = started;
        }
        WAITING.add(this);
      } catch (OutOfMemoryError | SecurityException e) {
        over = true; // Without a thread, the kernels warm up on the callers' work.
      }
    }
  }

  private static void rehearseAll() {
    long demandSeen = System.nanoTime();
    for (Rehearsal next = next(true); next != null; ) {
      next.takeTurn();
      LockSupport.parkNanos(TURN_NANOS);
      if (inDemand) {
        inDemand = false;
        demandSeen = System.nanoTime();
      }
      next = next(System.nanoTime() - demandSeen < PATIENCE_NANOS);
    }
  }

  /** Returns the rehearsal to work on, or null if the thread should end. */
  private static @Nullable Rehearsal next(boolean hasCallers) {
    synchronized (WAITING) {
      Rehearsal next = null;
      for (Rehearsal waiting : WAITING) {
        waiting.asked = hasCallers;
        if (hasCallers && !waiting.over && (next == null || waiting.gain > next.gain)) {
          next = waiting;
        }
      }
      if (next == null) {
        WAITING.clear();
        thread = null;
      }
      return next;
    }
  }

  private void takeTurn() {
    long start = System.nanoTime();
    try {
      Runnable trial = work == null ? trial() : work;
      do {
        wins = nanos(trial, true) < LEEWAY * nanos(trial, false) ? wins + 1 : 0;
      } while (wins < WINS && System.nanoTime() - start < TURN_NANOS);
      nanosLeft -= System.nanoTime() - start + TURN_NANOS;
      over = wins == WINS || nanosLeft <= 0;
      work = over ? null : trial;
    } catch (OutOfMemoryError e) {
      over = true; // The kernels warm up on the callers' work instead.
    }
  }

  private static long nanos(Runnable trial, boolean vectors) {
    triesVectors = vectors;
    long start = System.nanoTime();
    trial.run();
    return System.nanoTime() - start;
  }
}

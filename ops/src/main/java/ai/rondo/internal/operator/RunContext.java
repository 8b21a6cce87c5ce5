package ai.rondo.internal.operator;

import ai.rondo.error.RunCancelledException;

/** The limits of the run in progress. */
public interface RunContext {
  /**
   * Throws {@link RunCancelledException} if the deadline has passed or the calling thread was
   * interrupted. Cheap, and safe on worker threads; long steps call it now and then.
   */
  void checkCancelled();

  /**
   * Completes the kernel calls that this thread has made. A step calls it before it hands work to
   * other threads, and each of them calls it at the end of its task.
   */
  void flush();

  /**
   * Runs a part of a step that reads elements, and lets the rest be replayed; see {@link
   * ai.rondo.internal.kernel.Device#runLive}.
   */
  default void runLive(Runnable part) {
    part.run();
  }

  /** Returns the most iterations that one Loop may take. */
  long maxLoopIterations();

  /**
   * Counts memory that an operator allocates by itself, before it does so. What it charges while it
   * prepares stays counted for as long as its step lives; what the step charges, for this run.
   */
  void charge(long bytes);
}

package ai.rondo.internal.kernel;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One workspace's part of a back end that owns its memory. A kernel on {@link Region}s computes
 * nothing at once: it checks its ranges and leaves a command, and the device runs many commands in
 * one call. The commands of a step can be kept, and later runs then replay them without the step.
 */
public interface Device {
  /** The commands that one run of a step left. */
  interface Commands {
    /** Returns the memory that they take. */
    long bytes();
  }

  /** Commands that are ready to be run, any number of times, until they are released. */
  interface Replay extends Runnable {
    void release();
  }

  /** Returns memory for so many floats. Its contents are undefined, and it starts a cache line. */
  Region allocate(int length);

  /**
   * Runs the commands that this thread has left. A step that calls this, to read a result or to
   * hand work to other threads, is not recorded.
   */
  void flush();

  /** Drops the commands that a failed step has left. */
  void discard();

  /**
   * Runs a step, and returns its commands. Returns null if replaying them would not do the step's
   * work, or if they are too many to keep.
   */
  @Nullable Commands record(Runnable step);

  /**
   * Runs a part of a step that may read results and act on them. It does not end the step's
   * recording: a replay runs it again, at this place among the commands.
   */
  void runLive(Runnable part);

  /** Joins the commands of consecutive steps into one call for each millisecond of work. */
  Replay join(List<Commands> steps);
}

package ai.rondo.internal.kernel;

/** Spreads independent tasks over threads. */
public interface Workers {
  /** One of several independent pieces of work. */
  @FunctionalInterface
  interface Task {
    void run(int index);
  }

  /**
   * Returns how many tasks work of this many floating-point operations is worth: 1 if it is small.
   */
  int tasksFor(long flops);

  /**
   * Runs tasks 0 to {@code count - 1}, some on the calling thread, and returns when all have ended.
   * Allocates nothing, and rethrows a task's exception.
   */
  void run(int count, Task task);
}

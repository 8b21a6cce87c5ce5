package ai.rondo.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * One session's share of the threads that the whole JVM has in common. A caller enlists those that
 * are free and works beside them, so it never queues behind another caller, and calls may nest.
 */
public final class Workers {
  /** One of several independent pieces of work. */
  @FunctionalInterface
  public interface Task {
    void run(int index);
  }

  /** The least work that is worth waking a thread for: some tens of microseconds. */
  private static final long FLOPS_PER_TASK = 2_000_000;

  private static final Worker[] SHARED =
      Worker.pool(Runtime.getRuntime().availableProcessors() - 1);

  private final Worker[] pool;
  private final int threads;

  Workers(int threads) {
    this(SHARED, threads);
  }

  Workers(Worker[] pool, int threads) {
    this.pool = pool;
    this.threads = Math.max(1, Math.min(threads, pool.length + 1));
  }

  /** Returns the number of the current thread in the pool, from 1, or 0 if it is a caller's. */
  public static int current() {
    return Thread.currentThread() instanceof Worker.PoolThread thread ? thread.number : 0;
  }

  /** Returns one more than the highest number that a thread of the pool has. */
  public static int numbers() {
    return SHARED.length + 1;
  }

  /**
   * Returns how many tasks work of this many floating-point operations is worth: 1 if it is small.
   */
  public int tasksFor(long flops) {
    return (int) Math.max(1, Math.min(threads, flops / FLOPS_PER_TASK));
  }

  /**
   * Runs tasks 0 to {@code count - 1}, some on the calling thread, and returns when all have ended.
   * Allocates nothing, and rethrows a task's exception.
   */
  public void run(int count, Task task) {
    Worker team = enlist(Math.min(count, threads) - 1);
    if (team != null) {
      team.lead(count, task);
      return;
    }
    for (int index = 0; index < count; index++) {
      task.run(index);
    }
  }

  /** Returns the head of a chain of at most so many workers, or null if none is free. */
  private @Nullable Worker enlist(int wanted) {
    Worker team = null;
    for (int i = 0; i < pool.length && wanted > 0; i++) {
      if (pool[i].reserve(team)) {
        team = pool[i];
        wanted--;
      }
    }
    return team;
  }
}

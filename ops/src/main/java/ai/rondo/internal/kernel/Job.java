package ai.rondo.internal.kernel;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The tasks of one call, which threads take in turn. It is reused, so a call allocates nothing. */
final class Job {
  private final AtomicInteger remaining = new AtomicInteger();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private Workers.@Nullable Task task;
  private int count;

  /**
   * Keeps task 0 for the caller. With two threads, each then gets the same task on every call, and
   * so finds that task's data in its own cache.
   */
  void open(int newCount, Workers.Task newTask) {
    task = newTask;
    count = newCount;
    remaining.set(newCount - 1);
  }

  /** Runs tasks until none is left. After a failure, those not yet begun are dropped. */
  void work(boolean isCaller) {
    Workers.Task current = Objects.requireNonNull(task);
    try {
      if (isCaller) {
        current.run(0);
      }
      for (int left = remaining.getAndDecrement(); left > 0; left = remaining.getAndDecrement()) {
        current.run(count - left);
      }
    } catch (RuntimeException | Error e) {
      failure.compareAndSet(null, e);
      remaining.set(0);
    }
  }

  /** Lets go of the task, once no thread works on it, and rethrows its first failure. */
  void close() {
    task = null;
    Throwable thrown = failure.getAndSet(null);
    if (thrown instanceof RuntimeException exception) {
      throw exception;
    }
    if (thrown instanceof Error error) {
      throw error;
    }
  }
}

package ai.rondo.internal.kernel;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A place in the pool, with a daemon thread that starts when needed, parks when idle and ends when
 * long unused. Whoever moves it from free to reserved owns its plain fields until it is free again.
 */
final class Worker implements Runnable {
  private static final int FREE = 0;
  private static final int RESERVED = 1;
  private static final int OFFERED = 2;
  private static final int WORKING = 3;

  /**
   * How long to poll for work before parking. This is about what waking a parked thread costs, and
   * the next node of a run usually comes sooner.
   */
  private static final long POLL_NANOS = 50_000;

  /**
   * After this long, polling yields the processor. On a busy machine a woken thread often lands on
   * the core of the thread that it waits for.
   */
  private static final long SPIN_NANOS = 5_000;

  private static final long RETIRE_NANOS = 30_000_000_000L;

  private final int number;
  private final AtomicInteger state = new AtomicInteger(FREE);
  private final Job ownJob = new Job();
  private Job job = ownJob;
  private @Nullable Worker teammate;
  private @Nullable Thread caller;
  private @Nullable Thread thread;

  /** A thread that knows its place in the pool. */
  static final class PoolThread extends Thread {
    final int number;

    PoolThread(Worker worker) {
      super(null, worker, "rondo-worker-" + worker.number, 0, false);
      number = worker.number;
    }
  }

  private Worker(int number) {
    this.number = number;
  }

  static Worker[] pool(int size) {
    Worker[] pool = new Worker[size];
    for (int i = 0; i < size; i++) {
      pool[i] = new Worker(i + 1);
    }
    return pool;
  }

  /** Takes this worker, if it is free, as the new head of a team. */
  boolean reserve(@Nullable Worker team) {
    if (state.get() != FREE || !state.compareAndSet(FREE, RESERVED)) {
      return false;
    }
    teammate = team;
    return true;
  }

  /** Runs the tasks on the calling thread and on the team that this worker heads, then frees it. */
  void lead(int count, Workers.Task task) {
    ownJob.open(count, task);
    try {
      for (Worker member = this; member != null; member = member.teammate) {
        member.offer(ownJob);
      }
      ownJob.work(/* isCaller= */ true);
    } finally {
      disband();
    }
  }

  private void offer(Job offered) {
    job = offered;
    caller = Thread.currentThread();
    if (thread == null) {
      Thread fresh = new PoolThread(this);
      fresh.setDaemon(true);
      fresh.setContextClassLoader(null);
      fresh.start();
      thread = fresh;
    }
    state.set(OFFERED);
    LockSupport.unpark(thread);
  }

  private void disband() {
    for (Worker member = this; member != null; member = member.teammate) {
      member.recall();
    }
    try {
      ownJob.close();
    } finally {
      for (Worker member = this; member != null; ) {
        Worker following = member.teammate;
        member.caller = null;
        member.state.set(FREE);
        member = following;
      }
    }
  }

  /**
   * Takes back the job if the thread hasn't started on it, and otherwise waits for the thread to
   * finish.
   */
  private void recall() {
    state.compareAndSet(OFFERED, RESERVED);
    long since = System.nanoTime();
    while (state.get() != RESERVED) {
      pause(System.nanoTime() - since);
    }
  }

  @Override
  public void run() {
    long since = System.nanoTime();
    while (true) {
      long idle = System.nanoTime() - since;
      if (state.get() == OFFERED && state.compareAndSet(OFFERED, WORKING)) {
        Thread waiting = caller;
        job.work(/* isCaller= */ false);
        state.set(RESERVED);
        LockSupport.unpark(waiting);
        since = System.nanoTime();
      } else if (idle >= RETIRE_NANOS && reserve(null)) {
        thread = null;
        state.set(FREE);
        return;
      } else {
        Thread.interrupted(); // A stray interrupt would turn parking into spinning.
        pause(idle);
      }
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Correctness doesn't depend on the yield.
  private static void pause(long waited) {
    if (waited < SPIN_NANOS) {
      Thread.onSpinWait();
    } else if (waited < POLL_NANOS) {
      Thread.yield();
    } else {
      LockSupport.parkNanos(RETIRE_NANOS);
    }
  }
}

package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkersTest {
  private final Workers workers = new Workers(Worker.pool(3), 4);

  @Test
  void smallWorkIsOneTask() {
    assertThat(workers.tasksFor(1000)).isEqualTo(1);
    assertThat(workers.tasksFor(Long.MAX_VALUE)).isEqualTo(4);
    assertThat(new Workers(Worker.pool(3), 1).tasksFor(Long.MAX_VALUE)).isEqualTo(1);
  }

  @Test
  void helpersAreDaemonsThatParkWhenIdle() throws InterruptedException {
    Set<Thread> threads = meet();
    threads.remove(Thread.currentThread());
    assertThat(threads).hasSize(3).allMatch(Thread::isDaemon);
    for (Thread thread : threads) {
      while (thread.getState() != Thread.State.TIMED_WAITING) {
        Thread.sleep(1);
      }
    }
  }

  @Test
  void failureIsRethrownAndThePoolSurvives() {
    Thread caller = Thread.currentThread();
    Phaser all = new Phaser(4);
    Workers.Task failing =
        index -> {
          all.arriveAndAwaitAdvance();
          if (!Thread.currentThread().equals(caller)) {
            throw new IllegalStateException("on a helper");
          }
        };
    assertThatThrownBy(() -> workers.run(4, failing)).hasMessage("on a helper");
    assertThat(meet()).hasSize(4);
  }

  @Test
  void concurrentAndNestedCallsRunEveryTaskOnce() {
    List<CompletableFuture<Void>> callers = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      callers.add(
          CompletableFuture.runAsync(this::countRepeatedly, work -> new Thread(work).start()));
    }
    callers.forEach(CompletableFuture::join);
  }

  private void countRepeatedly() {
    AtomicIntegerArray counts = new AtomicIntegerArray(15);
    for (int round = 1; round <= 500; round++) {
      workers.run(5, outer -> workers.run(3, inner -> counts.incrementAndGet(3 * outer + inner)));
      for (int i = 0; i < counts.length(); i++) {
        assertThat(counts.get(i)).isEqualTo(round);
      }
    }
  }

  /** Runs four tasks that can end only if they run at once, and returns their threads. */
  private Set<Thread> meet() {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    Phaser all = new Phaser(4);
    workers.run(
        4,
        index -> {
          threads.add(Thread.currentThread());
          all.arriveAndAwaitAdvance();
        });
    return threads;
  }
}

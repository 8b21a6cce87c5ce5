package ai.rondo.audio;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/**
 * Working objects that threads borrow in turn. There are as many as were ever in use at once. No
 * thread keeps one, so virtual threads cost nothing extra and a class loader can unload.
 */
final class Spares<T> {
  private final Deque<T> idle = new ArrayDeque<>();
  private final Supplier<T> maker;

  Spares(Supplier<T> maker) {
    this.maker = maker;
  }

  synchronized T take() {
    return idle.isEmpty() ? maker.get() : idle.pop();
  }

  synchronized void giveBack(T spare) {
    idle.push(spare);
  }
}

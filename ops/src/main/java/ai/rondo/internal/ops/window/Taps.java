package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Call;

/**
 * The taps of one position of a window that lie inside the input. An instance belongs to one
 * thread, which moves it from position to position.
 */
final class Taps {
  private final Window window;
  private final int[] numbers;
  private final int[] sources;
  private int count;
  private double paddedCount;

  private Taps(Window window) {
    this.window = window;
    numbers = new int[Math.max(most(window), 1)];
    sources = new int[numbers.length];
  }

  static Taps[] forTasks(Call call, Window window, int tasks) {
    call.context().charge(2L * Integer.BYTES * most(window) * tasks);
    Taps[] taps = new Taps[tasks];
    for (int i = 0; i < tasks; i++) {
      taps[i] = new Taps(window);
    }
    return taps;
  }

  /** Returns the most taps that any position has inside the input. */
  static int most(Window window) {
    int most = 1;
    for (int i = 0; i < window.rank(); i++) {
      most *= Math.min(window.axis(i).kernel(), window.axis(i).input());
    }
    return most;
  }

  /** Lists the taps of a position, in order. Each axis in turn multiplies the list so far. */
  void moveTo(int position) {
    count = window.plane() == 0 ? 0 : 1;
    paddedCount = 1;
    numbers[0] = 0;
    sources[0] = 0;
    int inner = window.positions();
    for (int i = 0; i < window.rank(); i++) {
      Axis axis = window.axis(i);
      inner /= axis.output();
      int at = position / inner % axis.output();
      int first = axis.firstTap(at);
      int live = axis.endTap(at) - first;
      for (int old = count - 1; old >= 0; old--) {
        int number = numbers[old] * axis.kernel() + first;
        int source = sources[old] * axis.input() + (int) axis.source(at, first);
        for (int t = 0; t < live; t++) {
          numbers[old * live + t] = number + t;
          sources[old * live + t] = source + t * axis.dilation();
        }
      }
      count *= live;
      paddedCount *= axis.paddedTaps(at);
    }
  }

  int count() {
    return count;
  }

  /** Returns the count with the taps in the padding. */
  double paddedCount() {
    return paddedCount;
  }

  /** Returns a listed tap's place in the kernel. */
  int number(int index) {
    return numbers[index];
  }

  /** Returns the place in the input of the element that a listed tap reads. */
  int source(int index) {
    return sources[index];
  }
}

package ai.rondo.internal.fit;

import ai.rondo.data.Dataset.Split;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Numbers the windows of several series that lie one after another. None spans two series. */
public final class Windows {
  private final int window;
  private final int horizon;

  /** Each series' first row and first window, followed by the totals. */
  private final int[] firstRow;

  private final int[] firstWindow;

  /** Counts the windows that have a whole horizon after them, in series of these lengths. */
  public Windows(int[] rows, int window, int horizon) {
    this.window = window;
    this.horizon = horizon;
    firstRow = new int[rows.length + 1];
    firstWindow = new int[rows.length + 1];
    for (int i = 0; i < rows.length; i++) {
      firstRow[i + 1] = firstRow[i] + rows[i];
      firstWindow[i + 1] = firstWindow[i] + (int) Math.max(0, rows[i] + 1L - window - horizon);
    }
  }

  int window() {
    return window;
  }

  int horizon() {
    return horizon;
  }

  public int size() {
    return firstWindow[firstWindow.length - 1];
  }

  /** Returns the index of the series that a window lies in. */
  public int series(int sample) {
    int found = Arrays.binarySearch(firstWindow, sample);
    int series = found >= 0 ? found : -found - 2;
    while (firstWindow[series + 1] <= sample) {
      series++;
    }
    return series;
  }

  /** Returns the first row after a window, counted within its series. */
  public int end(int sample) {
    return sample - firstWindow[series(sample)] + window;
  }

  /** Returns a window's first row, counted over all series. */
  public int start(int sample) {
    return firstRow[series(sample)] + end(sample) - window;
  }

  /**
   * Holds out the same share from the end of every series.
   *
   * @param overlap how many windows before a held-out one share some of its target
   */
  Split split(int heldOut, int overlap) {
    IntStream.Builder training = IntStream.builder();
    IntStream.Builder validation = IntStream.builder();
    long total = Math.max(size(), 1);
    for (int i = 0; i + 1 < firstWindow.length; i++) {
      int from = firstWindow[i];
      int to = firstWindow[i + 1];
      int share = (int) ((long) heldOut * to / total - (long) heldOut * from / total);
      IntStream.range(from, to - share - (share > 0 ? overlap : 0)).forEach(training);
      IntStream.range(to - share, to).forEach(validation);
    }
    return new Split(training.build().boxed().toList(), validation.build().boxed().toList());
  }
}

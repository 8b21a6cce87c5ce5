package ai.rondo.internal.stream;

import ai.rondo.internal.axes.Link.Window;
import ai.rondo.internal.axes.Size;
import java.util.Map;

/**
 * How many frames a value has, as formulas in the number of steps that a stream has taken. They
 * hold the value's rate and its delay. For a convolution with a kernel of 5 and padding of 2, T
 * steps make max(T − 2, 0) frames ready, of a total of T.
 *
 * @param ready the frames that no later step can change
 * @param total the frames if the sequence ends here
 * @param standIn how many made-up frames the value holds in a step that has no real one for it,
 *     because many nodes cannot run on nothing
 */
record Clock(Size ready, Size total, long standIn) {
  /** Returns the clock of frames that need no look-ahead. None is ready before the first step. */
  static Clock of(Size total, Size steps) {
    Size frames = total.max(Size.ZERO);
    long atOnce = frames.valueWith(Map.of(steps, 1)).orElseThrow();
    boolean early = frames.valueWith(Map.of(steps, 0)).orElseThrow() > 0;
    return new Clock(early ? frames.min(steps.times(2 * atOnce)) : frames, frames, 1);
  }

  /** Returns the clock of the frames that both values have. */
  Clock meeting(Clock other) {
    return equals(other) ? this : new Clock(ready.min(other.ready), total.min(other.total), 1);
  }

  /** Returns the clock of a value that has so many frames for each of these. */
  Clock times(long factor) {
    return new Clock(ready.times(factor), total.times(factor), standIn * factor);
  }

  /**
   * Returns the clock of a window's results. If the window cuts frames off the end, it need hold
   * back only as many as are not sure to come anyway.
   */
  Clock through(Window window) {
    return through(window, total);
  }

  /** As {@link #through(Window)}, with another formula for the operand's total. */
  Clock through(Window window, Size length) {
    Size known = ready.times(window.spread()).plus(window.before());
    Size padded = length.times(window.spread()).plus(window.before()).plus(window.after());
    Size results = window.placesIn(known.min(padded)).max(Size.ZERO);
    Size all = window.placesIn(padded).max(Size.ZERO);
    if (window.before() >= window.extent() || window.edge() > 1) {
      results = results.min(limit(ready, window));
    }
    return new Clock(results, window.spread() > 1 ? all.min(limit(total, window)) : all, 1);
  }

  /**
   * Returns 0 until there are frames enough to make the padding from, and after that a number that
   * is too large to hold any result back.
   */
  private static Size limit(Size frames, Window window) {
    long least = Math.max(window.edge(), 1);
    long padding = Math.abs(window.before()) + Math.abs(window.after().offset());
    return frames.plus(1 - least).max(Size.ZERO).times(least * window.spread() + padding);
  }
}

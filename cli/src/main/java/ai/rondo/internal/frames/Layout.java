package ai.rondo.internal.frames;

import ai.rondo.StreamTiming;
import ai.rondo.tensor.Tensor;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** Turns a stream's outputs into a header, and lines of CSV that say when they start. */
public interface Layout {
  /**
   * Returns the layout for some outputs.
   *
   * @param unit the rows or samples in one step along the input's time axis
   * @param rate the rows in a second; without it, a line starts with its first row, from 1
   */
  static Layout of(
      StreamTiming timing,
      List<String> outputs,
      int unit,
      OptionalInt rate,
      Consumer<String> lines) {
    return timing.isImmediate() || Collections.disjoint(timing.outputs().keySet(), outputs)
        ? new Results(outputs, rate, lines)
        : new DelayedResults(timing, outputs, unit, rate, lines);
  }

  /** Takes the outputs of a step that starts after so many rows. */
  void accept(long start, Map<String, Tensor> outputs);

  /** Gives any lines that are left, and returns whether there have been any at all. */
  boolean finish();
}

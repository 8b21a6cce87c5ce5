package ai.rondo;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * How time passes through a {@link SessionStream}. Steps are positions along the time axis of the
 * first input that has one. Both maps are empty for a model that takes a whole window at each step.
 *
 * @param inputAxes the time axis of each input that has one
 * @param outputs each output that has a time axis; any other describes the sequence so far
 * @param isImmediate whether each step gives its own frame of every output at once, so that {@link
 *     SessionStream#finish} never adds anything
 * @since 0.3.0
 */
public record StreamTiming(
    Map<String, Integer> inputAxes, Map<String, Output> outputs, boolean isImmediate) {
  /**
   * When an output's frames come. After n steps, a stream has returned at least (n − delay) · rate
   * of them.
   *
   * @param axis the output's time axis
   * @param frames how many frames the output gains in so many {@code steps}
   * @param steps in how many steps it gains them; 160 for a hop of 160 samples
   * @param delay how many steps the output lags behind at the most; 2 for a convolution that looks
   *     two steps ahead, and 159 for frames of 160 samples that do not overlap
   */
  public record Output(int axis, int frames, int steps, int delay) {
    /** Returns the number of frames for each step. */
    public double rate() {
      return (double) frames / steps;
    }
  }

  /** Copies the maps, and keeps their order. */
  public StreamTiming {
    inputAxes = Collections.unmodifiableMap(new LinkedHashMap<>(inputAxes));
    outputs = Collections.unmodifiableMap(new LinkedHashMap<>(outputs));
  }
}

package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.steps.FloatQueue;
import org.jspecify.annotations.Nullable;

/** Takes one signal to another rate as it arrives. Without a filter, its two queues are one. */
final class Resampler {
  /** Where the caller puts samples at the old rate. */
  final FloatQueue input;

  /** Where the caller takes samples at the new rate. */
  final FloatQueue output;

  private final @Nullable SincFilter filter;

  /** The zeros that lie in the input before the signal. */
  private final int lead;

  private long made;
  private long received = -1;

  /**
   * Starts a signal.
   *
   * @param output may already hold samples, which then precede it
   */
  Resampler(@Nullable SincFilter filter, FloatQueue output) {
    this.filter = filter;
    this.output = output;
    input = filter == null ? output : new FloatQueue();
    input.addZeros(filter == null ? 0 : filter.reach - 1);
    lead = input.size();
  }

  /** Refuses a rate in Hz that is none. */
  static int checkRate(int rate) {
    if (rate < 1) {
      throw new InvalidDataException("the rate is " + rate + " Hz, expected at least 1");
    }
    return rate;
  }

  /** Returns how many samples of the signal have arrived, at the old rate. */
  long received() {
    return received >= 0 ? received : input.dropped() + input.size() - lead;
  }

  /** Takes the input's newest samples back, and refuses them, unless they are all finite. */
  void checkNewest(int count, String source) {
    float[] samples = input.array();
    int first = input.first() + input.size() - count;
    for (int i = 0; i < count; i++) {
      if (!Float.isFinite(samples[first + i])) {
        input.retract(count);
        throw new InvalidDataException(
            "%s: sample %d is %s, expected a finite number"
                .formatted(source, received() + i, samples[first + i]));
      }
    }
  }

  /** Tries to have so many samples in the output, and returns whether it has. */
  boolean fill(int wanted) {
    if (filter != null && received < 0) {
      convert(filter, wanted);
    }
    return output.size() >= wanted;
  }

  /** Ends the signal, and puts all that is left of it into the output. */
  void finish() {
    if (received >= 0) {
      return;
    }
    received = received();
    if (filter != null) {
      long total = (received * filter.to + filter.from - 1) / filter.from;
      while (made < total) {
        input.addZeros(filter.reach);
        convert(filter, Math.toIntExact(output.size() + total - made));
      }
      output.retract((int) (made - total));
    }
  }

  private void convert(SincFilter with, int wanted) {
    int before = output.size();
    try {
      with.apply(input, made, output, wanted);
    } finally {
      made += output.size() - before;
    }
  }
}

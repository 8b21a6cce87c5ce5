package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import java.time.Duration;

/**
 * How probabilities become segments of speech.
 *
 * @param threshold speech starts at a frame that reaches this probability
 * @param hysteresis a pause starts at a frame that lies more than this below the threshold, or
 *     below a tenth of the threshold if that is higher
 * @param minSpeech shorter speech is dropped
 * @param minSilence a shorter pause does not end a segment
 * @param padding is added at both ends. Segments that would then overlap are joined
 * @since 0.3.0
 */
public record SegmentOptions(
    double threshold,
    double hysteresis,
    Duration minSpeech,
    Duration minSilence,
    Duration padding) {
  /** Refuses a probability outside 0 to 1, and a negative time. */
  public SegmentOptions {
    if (!(threshold > 0 && threshold <= 1 && hysteresis >= 0 && hysteresis <= 1)) {
      throw new InvalidDataException(
          "the threshold is %s and the hysteresis %s, expected numbers from 0 to 1, and a threshold above 0"
              .formatted(threshold, hysteresis));
    }
    if (minSpeech.isNegative() || minSilence.isNegative() || padding.isNegative()) {
      throw new InvalidDataException("a length or the padding of segments is negative");
    }
  }

  /** Returns the usual values for Silero VAD: 0.5, 0.15, 250 ms, 100 ms and 30 ms. */
  public static SegmentOptions defaults() {
    return new SegmentOptions(
        0.5, 0.15, Duration.ofMillis(250), Duration.ofMillis(100), Duration.ofMillis(30));
  }

  /** Returns a copy with another threshold. */
  public SegmentOptions withThreshold(double probability) {
    return new SegmentOptions(probability, hysteresis, minSpeech, minSilence, padding);
  }

  /** Returns a copy with another hysteresis. */
  public SegmentOptions withHysteresis(double drop) {
    return new SegmentOptions(threshold, drop, minSpeech, minSilence, padding);
  }

  /** Returns a copy with another shortest speech. */
  public SegmentOptions withMinSpeech(Duration length) {
    return new SegmentOptions(threshold, hysteresis, length, minSilence, padding);
  }

  /** Returns a copy with another shortest pause. */
  public SegmentOptions withMinSilence(Duration length) {
    return new SegmentOptions(threshold, hysteresis, minSpeech, length, padding);
  }

  /** Returns a copy with another padding. */
  public SegmentOptions withPadding(Duration length) {
    return new SegmentOptions(threshold, hysteresis, minSpeech, minSilence, length);
  }
}

package ai.rondo.audio;

import java.time.Duration;

/** Finds segments of speech in probabilities as they come. Its times count samples. */
final class Segmenter {
  private static final double NONE = -1;

  private final AudioStream.SegmentListener listener;
  private final int rate;
  private final double threshold;
  private final double quiet;
  private final double minSpeech;
  private final double minSilence;
  private final double padding;

  /** Where the current speech began, and where a pause within it did. */
  private double start = NONE;

  private double pause = NONE;
  private double now;

  Segmenter(SegmentOptions options, int rate, AudioStream.SegmentListener listener) {
    this.listener = listener;
    this.rate = rate;
    threshold = options.threshold();
    quiet = Math.max(threshold - options.hysteresis(), threshold / 10);
    minSpeech = samples(options.minSpeech());
    padding = samples(options.padding());
    minSilence = Math.max(samples(options.minSilence()), 2 * padding);
  }

  private double samples(Duration time) {
    return (double) time.getSeconds() * rate + (double) time.getNano() * rate / 1e9;
  }

  /** Takes the probability of the frame that lies between two times. */
  void accept(double from, double to, float probability) {
    now = to;
    if (probability >= threshold) {
      start = start == NONE ? from : start;
      pause = NONE;
    } else if (probability < quiet && start != NONE) {
      pause = pause == NONE ? from : pause;
      if (from - pause >= minSilence) {
        close(pause, from);
      }
    }
  }

  /** Ends the audio, and with it any speech. */
  void finish(double length) {
    if (start != NONE) {
      close(pause == NONE ? length : pause, length);
    }
  }

  /** Returns whether speech has gone on for long enough to make a segment, and has not ended. */
  boolean isSpeaking() {
    return start != NONE && (pause == NONE ? now : pause) - start >= minSpeech;
  }

  private void close(double end, double latest) {
    double first = start;
    start = NONE;
    pause = NONE;
    if (end - first >= minSpeech) {
      listener.accept(Math.max(0, first - padding) / rate, Math.min(latest, end + padding) / rate);
    }
  }
}

package ai.rondo.audio;

import ai.rondo.internal.steps.FloatQueue;
import ai.rondo.internal.steps.Steps;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes one stream's samples through the model, a frame at a time, and its results to the
 * listeners. A step has three parts: {@link #load}, the model's own step, and {@link #deliver}.
 */
final class Framer {
  final Resampler resampler;
  final Stepper stepper;
  AudioStream.@Nullable OutputListener outputs;
  @Nullable Probabilities probabilities;
  @Nullable Sound sound;

  private final Wiring wiring;
  private final Framing framing;

  /** The next frame's context, and all later samples, at the model's rate. */
  private final FloatQueue samples = new FloatQueue();

  /** Whether the buffers hold a step's results that the listeners have not had. */
  private boolean stepped;

  Framer(Wiring wiring) {
    this.wiring = wiring;
    framing = wiring.framing;
    samples.addZeros(framing.context());
    resampler = new Resampler(wiring.filter, samples);
    stepper = new Stepper(wiring);
  }

  /** Readies the next step, or returns false if no whole frame has arrived. */
  boolean load() {
    if (stepped || !resampler.fill(framing.context() + framing.frame())) {
      return false;
    }
    stepper.load(samples);
    return true;
  }

  /** Notes that the model has taken the step. */
  void markStepped() {
    stepped = true;
  }

  /** Hands on the results of the last step, unless that has been done. */
  void deliver() {
    if (stepped) {
      stepped = false;
      long start = samples.dropped();
      samples.drop(framing.frame());
      giveSound();
      giveRows(start, stepper.results);
    }
  }

  /** Steps on every whole frame that has arrived. */
  void step() {
    deliver();
    while (load()) {
      stepper.step();
      markStepped();
      deliver();
    }
  }

  /** Ends the audio, and returns whether the rows of results cover all of it. */
  boolean finish() {
    resampler.finish();
    step();
    int rest = samples.size() - framing.context();
    long total = samples.dropped() + rest;
    if (rest > 0 && stepper.takesShortFrames()) {
      float[] last = new float[rest];
      samples.take(last, 0, rest);
      Map<String, Tensor> results = stepper.stepOn(last);
      if (sound != null) {
        sound.accept(results);
      }
      giveRows(total - rest, results);
    }
    boolean whole = samples.dropped() == total;
    if (!wiring.steps.timing().isImmediate()) {
      // Rows are never made from silence that the audio lacks, so they end on a copy of the stream.
      Map<String, Tensor> held = Steps.tryToFinish(stepper.stream.copy());
      whole &= held != null;
      if (held != null && !held.isEmpty()) {
        giveRows(total, wiring.steps.select(held));
      }
    }
    if (probabilities != null && probabilities.segmenter != null) {
      probabilities.segmenter.finish((double) total);
    }
    if (sound != null && total > 0) {
      finishSound(sound, total);
    }
    return whole;
  }

  /** Feeds silence until the model has answered every sample. */
  private void finishSound(Sound to, long total) {
    Runnable silence =
        () -> {
          to.cutAt(total);
          if (stepper.takesShortFrames()) {
            to.accept(stepper.stepOn(new float[1]));
            return;
          }
          samples.addZeros(framing.frame());
          stepper.load(samples);
          stepper.step();
          samples.drop(framing.frame());
          giveSound();
        };
    // A sample is complete only once every window that holds it has been added.
    while (samples.dropped() < total + (wiring.stft == null ? 0 : framing.context())) {
      silence.run();
    }
    if (!wiring.steps.timing().isImmediate()) {
      to.accept(Steps.finishAudio(stepper.stream, silence));
    }
  }

  private void giveSound() {
    if (sound != null) {
      sound.remember(stepper.spectrum);
      sound.accept(stepper.results);
    }
  }

  private void giveRows(long start, Map<String, Tensor> results) {
    if (probabilities != null) {
      probabilities.accept(results);
    }
    if (outputs != null) {
      outputs.accept((double) start / framing.rate(), results);
    }
  }
}

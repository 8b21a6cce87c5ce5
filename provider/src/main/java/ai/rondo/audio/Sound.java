package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.steps.FloatQueue;
import ai.rondo.internal.steps.Track;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands one stream's new audio on. */
final class Sound {
  private final Track track;
  private final int rate;
  private final @Nullable Synthesis synthesis;
  private final AudioStream.AudioListener listener;
  private final FloatQueue answers = new FloatQueue();
  private final FloatQueue samples;
  private long length = Long.MAX_VALUE;

  Sound(Wiring wiring, AudioStream.AudioListener listener) {
    this.listener = listener;
    track = wiring.sound();
    rate = wiring.framing.rate();
    synthesis = wiring.newSynthesis(track);
    samples = synthesis == null ? answers : new FloatQueue();
  }

  /** Drops all that comes after so many samples, which only answers the silence behind the end. */
  void cutAt(long total) {
    length = total;
  }

  /** Takes the spectrum that a step was fed. */
  void remember(float[] spectrum) {
    if (synthesis != null) {
      synthesis.remember(spectrum);
    }
  }

  void accept(Map<String, Tensor> results) {
    track.append(results, answers);
    if (synthesis != null) {
      synthesis.convert(answers, samples);
    }
    int first = samples.first();
    long count = Math.min(samples.size(), length - samples.dropped());
    long done = samples.dropped();
    samples.drop(samples.size());
    for (int i = 0; i < count; i++) {
      if (!Float.isFinite(samples.array()[first + i])) {
        throw new InvalidDataException(
            "output \"%s\" is %s after %s seconds; if the audio is exactly 0 there, add faint noise, since some models divide by its level"
                .formatted(track.name(), samples.array()[first + i], (double) (done + i) / rate));
      }
    }
    if (count > 0) {
      listener.accept(samples.array(), first, (int) count);
    }
  }
}

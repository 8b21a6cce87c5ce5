package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.steps.FloatQueue;
import ai.rondo.internal.steps.Track;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands one stream's probabilities on, with their times. */
final class Probabilities {
  AudioStream.@Nullable ProbabilityListener listener;
  @Nullable Segmenter segmenter;

  private final Track track;
  private final int rate;
  private final FloatQueue values = new FloatQueue();

  Probabilities(Track track, int rate) {
    this.track = track;
    this.rate = rate;
  }

  void accept(Map<String, Tensor> results) {
    track.append(results, values);
    while (values.size() > 0) {
      float probability = values.array()[values.first()];
      double start = values.dropped() * track.span();
      values.drop(1);
      if (!(probability >= 0 && probability <= 1)) {
        throw new InvalidDataException(
            "output \"%s\" is %s after %s seconds, expected a probability from 0 to 1"
                .formatted(track.name(), probability, start / rate));
      }
      if (segmenter != null) {
        segmenter.accept(start, start + track.span(), probability);
      }
      if (listener != null) {
        listener.accept(start / rate, probability);
      }
    }
  }
}

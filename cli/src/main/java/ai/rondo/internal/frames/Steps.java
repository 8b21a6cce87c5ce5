package ai.rondo.internal.frames;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.StreamTiming;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What takes the frames: a stream or, if there is none, a session that runs each by itself. */
public record Steps(Session session, @Nullable SessionStream stream) {
  Map<String, Tensor> step(Map<String, Tensor> inputs) {
    return stream == null ? session.run(inputs) : stream.step(inputs);
  }

  Map<String, Tensor> finish() {
    return stream == null ? Map.of() : stream.finish();
  }

  /** Returns the stream's timing if it has strides or look-ahead. */
  public Optional<StreamTiming> delayed() {
    return Optional.ofNullable(stream)
        .map(SessionStream::timing)
        .filter(timing -> !timing.isImmediate());
  }
}

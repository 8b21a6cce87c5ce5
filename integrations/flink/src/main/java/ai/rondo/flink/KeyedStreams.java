package ai.rondo.flink;

import ai.rondo.SessionStream;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.streaming.api.TimerService;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Steps and finishes the current key's stream, which is a snapshot between records. */
final class KeyedStreams<I, O> {
  /** The subtask's one stream, which takes on the state of each key in turn. */
  private final SessionStream stream;

  private final Scorer<I, O> scorer;
  private final ValueState<byte[]> snapshots;

  /** Null unless the model has strides or look-ahead, so that its streams must be finished. */
  private final @Nullable OpenEnds<I> ends;

  KeyedStreams(
      SessionStream stream,
      Scorer<I, O> scorer,
      ValueState<byte[]> snapshots,
      @Nullable OpenEnds<I> ends) {
    this.stream = stream;
    this.scorer = scorer;
    this.snapshots = snapshots;
    this.ends = ends;
  }

  /** Takes a record, and emits the frames that it makes ready. */
  void step(I record, KeyedProcessFunction<?, I, O>.Context context, Collector<O> results)
      throws IOException {
    resume();
    Map<String, Tensor> outputs =
        scorer.attempt(record, () -> stream.step(scorer.adapter.inputs(record)), context::output);
    if (outputs == null) {
      return;
    }
    if (ends == null || hasFrames(outputs)) {
      results.collect(scorer.adapter.result(record, outputs));
    }
    snapshots.update(stream.snapshot());
    if (ends != null) {
      ends.stepped(record, context.timerService());
    }
  }

  /** Emits what the stream has held back, if anything, and drops its state. */
  void finish(KeyedProcessFunction<?, I, O>.Context context, Collector<O> results)
      throws IOException {
    I last = ends == null ? null : ends.close(context.timerService());
    if (last != null) {
      resume();
      Map<String, Tensor> rest = scorer.attempt(last, stream::finish, context::output);
      if (rest != null && hasFrames(rest)) {
        results.collect(scorer.adapter.finalResult(last, rest));
      }
    }
    snapshots.clear();
  }

  /** Keeps a timer for the end of the input while the key has anything left to give. */
  void watchForTheEnd(TimerService timers, PendingRecords<I> pending) throws IOException {
    if (ends == null || timers.currentWatermark() == OpenEnds.END_OF_INPUT) {
      return;
    }
    if (ends.isOpen() || !pending.isEmpty()) {
      timers.registerEventTimeTimer(OpenEnds.END_OF_INPUT);
    } else {
      timers.deleteEventTimeTimer(OpenEnds.END_OF_INPUT);
    }
  }

  /** Returns whether any output along time has a frame, or the model has no such output. */
  private boolean hasFrames(Map<String, Tensor> outputs) {
    Set<String> timed = stream.timing().outputs().keySet();
    return timed.isEmpty()
        || timed.stream().anyMatch(name -> Objects.requireNonNull(outputs.get(name)).size() > 0);
  }

  private void resume() throws IOException {
    byte[] snapshot = snapshots.value();
    if (snapshot == null) {
      stream.reset();
    } else {
      stream.restore(snapshot);
    }
  }
}

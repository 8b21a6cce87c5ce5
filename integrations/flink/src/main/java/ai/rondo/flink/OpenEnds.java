package ai.rondo.flink;

import java.io.IOException;
import java.time.Duration;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.streaming.api.TimerService;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which keys have a stream that holds outputs back, and sets the timers that finish it
 * when the input ends or the key expires.
 */
final class OpenEnds<I> {
  /** The watermark with which Flink announces that no more records will come. */
  static final long END_OF_INPUT = Long.MAX_VALUE;

  // Savepoints know the states by these names.
  private static final String RECORD_STATE = "rondo-last-record";
  private static final String DEADLINE_STATE = "rondo-deadline";

  private final ValueState<I> lastRecord;
  private final ValueState<Long> deadline;
  private final TypeSerializer<I> serializer;
  private final @Nullable Duration expiry;

  OpenEnds(RuntimeContext runtime, TypeInformation<I> type, @Nullable Duration expiry) {
    this.expiry = expiry;
    serializer = runtime.createSerializer(type);
    lastRecord = runtime.getState(new ValueStateDescriptor<>(RECORD_STATE, serializer));
    deadline =
        runtime.getState(new ValueStateDescriptor<>(DEADLINE_STATE, LongSerializer.INSTANCE));
  }

  /** Notes that the current key has taken a step, which puts off its expiry. */
  void stepped(I record, TimerService timers) throws IOException {
    lastRecord.update(serializer.copy(record));
    cancelExpiry(timers);
    if (expiry != null) {
      long now = timers.currentProcessingTime();
      long time = now + Math.min(expiry.toMillis(), Long.MAX_VALUE - 1 - now);
      deadline.update(time);
      timers.registerProcessingTimeTimer(time);
    }
  }

  /** Returns whether the current key has a stream that is not finished. */
  boolean isOpen() throws IOException {
    return lastRecord.value() != null;
  }

  /** Forgets the current key, and returns the record of its last step if it has taken one. */
  @Nullable I close(TimerService timers) throws IOException {
    I record = lastRecord.value();
    lastRecord.clear();
    cancelExpiry(timers);
    return record;
  }

  private void cancelExpiry(TimerService timers) throws IOException {
    Long time = deadline.value();
    if (time != null) {
      timers.deleteProcessingTimeTimer(time);
      deadline.clear();
    }
  }
}

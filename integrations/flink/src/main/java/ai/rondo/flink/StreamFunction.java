package ai.rondo.flink;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Runs one {@link SessionStream} per key. Between records, each key's state is a snapshot in
 * Flink's keyed state, so it is checkpointed, restored and rescaled with the job.
 *
 * <p>A stream needs its records in order, which Flink keeps only while they all take one path. So
 * they are stepped in {@linkplain #withEventTimeOrder the order of their timestamps}, unless you
 * choose {@link #withArrivalOrder}.
 *
 * <p>A rejected record leaves its key's state as it was. State that a different model wrote fails
 * the job. Each {@code with} method returns a copy.
 *
 * @param <K> the keys
 * @param <I> the records that come in
 * @param <O> the results that go out
 */
public final class StreamFunction<K, I, O> extends KeyedProcessFunction<K, I, O> {
  private static final long serialVersionUID = 1L;

  // Savepoints know the states by these names.
  private static final String SNAPSHOT_STATE = "rondo-stream";
  private static final String TIME_STATE = "rondo-time";

  private final Scorer<I, O> scorer;
  private final @Nullable Map<String, String> outputToInput;
  private final StateTtlConfig expiry;
  private final boolean byEventTime;
  private transient @Nullable SessionStream stream;
  private transient @Nullable ValueState<byte[]> snapshots;
  private transient @Nullable OrderWatch order;
  private transient @Nullable PendingRecords<I> pending;

  /**
   * Makes a function that carries the model's hidden state, as {@link Session#stream()} does, and
   * never lets it expire.
   *
   * @param session the model
   * @param adapter turns records into inputs, and outputs into results
   * @param rejected the side output for each record that does not fit the model, with the reason
   */
  public StreamFunction(
      SharedSession session, RecordAdapter<I, O> adapter, OutputTag<Tuple2<I, String>> rejected) {
    this(new Scorer<>(session, adapter, rejected), null, StateTtlConfig.DISABLED, true);
  }

  private StreamFunction(
      Scorer<I, O> scorer,
      @Nullable Map<String, String> outputToInput,
      StateTtlConfig expiry,
      boolean byEventTime) {
    this.scorer = scorer;
    this.outputToInput = outputToInput;
    this.expiry = expiry;
    this.byEventTime = byEventTime;
  }

  /** Carries these outputs back to these inputs instead, as {@link Session#stream(Map)} does. */
  public StreamFunction<K, I, O> withStatePairs(Map<String, String> pairs) {
    return new StreamFunction<>(scorer, Map.copyOf(pairs), expiry, byEventTime);
  }

  /** Drops a key's state once it has taken no step for this long, in processing time. */
  public StreamFunction<K, I, O> withExpiry(Duration idle) {
    if (idle.toMillis() <= 0) {
      throw new InvalidDataException("the expiry is " + idle + ", expected at least a millisecond");
    }
    return new StreamFunction<>(
        scorer,
        outputToInput,
        StateTtlConfig.newBuilder(idle).cleanupFullSnapshot().build(),
        byEventTime);
  }

  /**
   * Steps each key's records in the order of their timestamps, whatever the order of their arrival.
   * A record waits in keyed state until the watermark reaches it. One that arrives after that goes
   * to the side output, and one without a timestamp fails the job. This is the default.
   *
   * @since 0.2.0
   */
  public StreamFunction<K, I, O> withEventTimeOrder() {
    return new StreamFunction<>(scorer, outputToInput, expiry, true);
  }

  /**
   * Steps each key's records as they arrive, with or without timestamps. That is right only if one
   * subtask reads all of a key's records and passes them straight to {@code keyBy}.
   *
   * @since 0.3.0
   */
  public StreamFunction<K, I, O> withArrivalOrder() {
    return new StreamFunction<>(scorer, outputToInput, expiry, false);
  }

  @Override
  public void open(OpenContext context) {
    Session session = scorer.session();
    stream = outputToInput == null ? session.stream() : session.stream(outputToInput);
    snapshots = expiringState(SNAPSHOT_STATE, BytePrimitiveArraySerializer.INSTANCE);
    order =
        new OrderWatch(
            getRuntimeContext(), expiringState(TIME_STATE, LongSerializer.INSTANCE), byEventTime);
    pending = new PendingRecords<>(getRuntimeContext(), scorer.recordType());
  }

  private <T> ValueState<T> expiringState(String name, TypeSerializer<T> serializer) {
    ValueStateDescriptor<T> descriptor = new ValueStateDescriptor<>(name, serializer);
    if (expiry.isEnabled()) {
      descriptor.enableTimeToLive(expiry);
    }
    return getRuntimeContext().getState(descriptor);
  }

  @Override
  public void processElement(I record, Context context, Collector<O> results) throws IOException {
    Long stamp = context.timestamp();
    Long time = stamp == null || stamp == TimestampAssigner.NO_TIMESTAMP ? null : stamp;
    if (!byEventTime) {
      stepRestoredRecords(context, results);
      step(record, time, context, results);
    } else if (time == null) {
      throw new InvalidDataException(
          "a record has no timestamp, so its place in its key's stream is unknown; give the source"
              + " a WatermarkStrategy with a timestamp assigner or, if each key's records take one"
              + " path, use StreamFunction.withArrivalOrder()");
    } else if (time <= context.timerService().currentWatermark() || order().hasPassed(time)) {
      // A restart resets the watermark but restores the time of the key's last step, so both must
      // be checked.
      scorer.reject(record, "the record is late: event time has passed " + time, context::output);
    } else {
      pending().add(time, record);
      context.timerService().registerEventTimeTimer(time);
    }
  }

  @Override
  public void onTimer(long time, OnTimerContext context, Collector<O> results) throws IOException {
    stepWaitingRecords(time, context, results);
  }

  /** Records that waited in the savepoint of a job with event-time order precede any new one. */
  private void stepRestoredRecords(Context context, Collector<O> results) throws IOException {
    for (long time : pending().times()) {
      context.timerService().deleteEventTimeTimer(time);
      stepWaitingRecords(time, context, results);
    }
  }

  private void stepWaitingRecords(long time, Context context, Collector<O> results)
      throws IOException {
    for (I record : pending().take(time)) {
      step(record, time, context, results);
    }
  }

  private void step(I record, @Nullable Long time, Context context, Collector<O> results)
      throws IOException {
    order().note(time);
    SessionStream current = Objects.requireNonNull(stream);
    ValueState<byte[]> state = Objects.requireNonNull(snapshots);
    if (scorer.isReset(record)) {
      state.clear();
      return;
    }
    byte[] snapshot = state.value();
    if (snapshot == null) {
      current.reset();
    } else {
      current.restore(snapshot);
    }
    if (scorer.score(record, current::step, results, context::output)) {
      state.update(current.snapshot());
    }
  }

  private OrderWatch order() {
    return Objects.requireNonNull(order, "the function is not open");
  }

  private PendingRecords<I> pending() {
    return Objects.requireNonNull(pending, "the function is not open");
  }

  @Override
  public void close() {
    scorer.close();
  }
}

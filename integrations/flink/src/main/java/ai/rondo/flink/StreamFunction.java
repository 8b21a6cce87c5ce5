package ai.rondo.flink;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.TimeDomain;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.operators.TimestampedCollector;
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

  /** The state pairs, and whether they are all that is carried. */
  private record Pairs(Map<String, String> outputToInput, boolean windows) implements Serializable {
    SessionStream stream(Session session) {
      return windows
          ? session.streamWindows(outputToInput, Map.of())
          : session.stream(outputToInput);
    }
  }

  private final Scorer<I, O> scorer;
  private final @Nullable Pairs pairs;
  private final @Nullable Duration expiry;
  private final boolean byEventTime;
  private transient @Nullable KeyedStreams<I, O> streams;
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
    this(new Scorer<>(session, adapter, rejected), null, null, true);
  }

  private StreamFunction(
      Scorer<I, O> scorer, @Nullable Pairs pairs, @Nullable Duration expiry, boolean byEventTime) {
    this.scorer = scorer;
    this.pairs = pairs;
    this.expiry = expiry;
    this.byEventTime = byEventTime;
  }

  /** Carries these outputs back to these inputs, as {@link Session#stream(Map)} does. */
  public StreamFunction<K, I, O> withStatePairs(Map<String, String> pairs) {
    return new StreamFunction<>(scorer, new Pairs(Map.copyOf(pairs), false), expiry, byEventTime);
  }

  /**
   * Carries these outputs back to these inputs and nothing else, as {@link Session#streamWindows}
   * does.
   *
   * @since 0.3.0
   */
  public StreamFunction<K, I, O> withWindows(Map<String, String> pairs) {
    return new StreamFunction<>(scorer, new Pairs(Map.copyOf(pairs), true), expiry, byEventTime);
  }

  /** Ends a key's stream once it has taken no step for this long, in processing time. */
  public StreamFunction<K, I, O> withExpiry(Duration idle) {
    if (idle.toMillis() <= 0) {
      throw new InvalidDataException("the expiry is " + idle + ", expected at least a millisecond");
    }
    return new StreamFunction<>(scorer, pairs, idle, byEventTime);
  }

  /**
   * Steps each key's records in the order of their timestamps, whatever the order of their arrival.
   * A record waits in keyed state until the watermark reaches it. One that arrives after that goes
   * to the side output, and one without a timestamp fails the job. This is the default.
   *
   * @since 0.2.0
   */
  public StreamFunction<K, I, O> withEventTimeOrder() {
    return new StreamFunction<>(scorer, pairs, expiry, true);
  }

  /**
   * Steps each key's records as they arrive, with or without timestamps. That is right only if one
   * subtask reads all of a key's records and passes them straight to {@code keyBy}.
   *
   * @since 0.3.0
   */
  public StreamFunction<K, I, O> withArrivalOrder() {
    return new StreamFunction<>(scorer, pairs, expiry, false);
  }

  @Override
  public void open(OpenContext context) {
    Session session = scorer.session();
    SessionStream stream = pairs == null ? session.stream() : pairs.stream(session);
    RuntimeContext runtime = getRuntimeContext();
    OpenEnds<I> ends =
        stream.timing().isImmediate() ? null : new OpenEnds<>(runtime, scorer.recordType(), expiry);
    // A stream that holds outputs back must not vanish, so a timer ends it instead.
    ValueState<byte[]> snapshots =
        state(SNAPSHOT_STATE, BytePrimitiveArraySerializer.INSTANCE, ends == null ? expiry : null);
    streams = new KeyedStreams<>(stream, scorer, snapshots, ends);
    order =
        new OrderWatch(runtime, state(TIME_STATE, LongSerializer.INSTANCE, expiry), byEventTime);
    pending = new PendingRecords<>(runtime, scorer.recordType());
  }

  private <T> ValueState<T> state(
      String name, TypeSerializer<T> serializer, @Nullable Duration life) {
    ValueStateDescriptor<T> descriptor = new ValueStateDescriptor<>(name, serializer);
    if (life != null) {
      descriptor.enableTimeToLive(StateTtlConfig.newBuilder(life).cleanupFullSnapshot().build());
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
    // Batch mode ignores a timer that another timer sets, so this cannot wait for the step.
    streams().watchForTheEnd(context.timerService(), pending());
  }

  @Override
  public void onTimer(long time, OnTimerContext context, Collector<O> results) throws IOException {
    if (context.timeDomain() == TimeDomain.EVENT_TIME) {
      stepWaitingRecords(time, context, results);
      if (time == OpenEnds.END_OF_INPUT) {
        streams().finish(context, results);
      }
    } else if (expiry != null) {
      // Flink gives no timestamp to what such a timer emits, and windows downstream need one.
      if (results instanceof TimestampedCollector<O> stamped) {
        stamped.setAbsoluteTimestamp(justAfter(context.timerService().currentWatermark()));
      }
      streams().finish(context, results);
    }
    streams().watchForTheEnd(context.timerService(), pending());
  }

  private static long justAfter(long watermark) {
    return watermark == Long.MAX_VALUE ? watermark : watermark + 1;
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
    if (scorer.isReset(record)) {
      streams().finish(context, results);
    } else {
      streams().step(record, context, results);
    }
  }

  private KeyedStreams<I, O> streams() {
    return Objects.requireNonNull(streams, "the function is not open");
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

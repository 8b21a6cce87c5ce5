package ai.rondo.flink;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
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
 * <p>A rejected record leaves its key's state as it was. State that a different model wrote fails
 * the job. Each {@code with} method returns a copy.
 *
 * @param <K> the keys
 * @param <I> the records that come in
 * @param <O> the results that go out
 */
public final class StreamFunction<K, I, O> extends KeyedProcessFunction<K, I, O> {
  private static final long serialVersionUID = 1L;

  /** Savepoints know the state by this name. */
  private static final String STATE_NAME = "rondo-stream";

  private final Scorer<I, O> scorer;
  private final @Nullable Map<String, String> outputToInput;
  private final StateTtlConfig expiry;
  private transient @Nullable SessionStream stream;
  private transient @Nullable ValueState<byte[]> snapshots;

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
    this(new Scorer<>(session, adapter, rejected), null, StateTtlConfig.DISABLED);
  }

  private StreamFunction(
      Scorer<I, O> scorer, @Nullable Map<String, String> outputToInput, StateTtlConfig expiry) {
    this.scorer = scorer;
    this.outputToInput = outputToInput;
    this.expiry = expiry;
  }

  /** Carries these outputs back to these inputs instead, as {@link Session#stream(Map)} does. */
  public StreamFunction<K, I, O> withStatePairs(Map<String, String> pairs) {
    return new StreamFunction<>(scorer, Map.copyOf(pairs), expiry);
  }

  /** Drops a key's state once it has taken no step for this long, in processing time. */
  public StreamFunction<K, I, O> withExpiry(Duration idle) {
    if (idle.toMillis() <= 0) {
      throw new InvalidDataException("the expiry is " + idle + ", expected at least a millisecond");
    }
    return new StreamFunction<>(
        scorer, outputToInput, StateTtlConfig.newBuilder(idle).cleanupFullSnapshot().build());
  }

  @Override
  public void open(OpenContext context) {
    Session session = scorer.session();
    stream = outputToInput == null ? session.stream() : session.stream(outputToInput);
    ValueStateDescriptor<byte[]> descriptor =
        new ValueStateDescriptor<>(STATE_NAME, BytePrimitiveArraySerializer.INSTANCE);
    if (expiry.isEnabled()) {
      descriptor.enableTimeToLive(expiry);
    }
    snapshots = getRuntimeContext().getState(descriptor);
  }

  @Override
  public void processElement(I record, Context context, Collector<O> results) throws IOException {
    SessionStream current = Objects.requireNonNull(stream, "the function is not open");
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

  @Override
  public void close() {
    scorer.close();
  }
}

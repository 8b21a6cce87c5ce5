package ai.rondo.flink;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.tensor.Tensor;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.typeutils.TupleTypeInfoBase;
import org.apache.flink.util.Collector;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** What both functions do with a record: run a model on it, or set it aside with the reason. */
final class Scorer<I, O> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final SharedSession shared;
  final RecordAdapter<I, O> adapter;
  private final OutputTag<Tuple2<I, String>> rejected;
  private transient @Nullable Session session;

  Scorer(SharedSession shared, RecordAdapter<I, O> adapter, OutputTag<Tuple2<I, String>> rejected) {
    this.shared = Objects.requireNonNull(shared, "session");
    this.adapter = Objects.requireNonNull(adapter, "adapter");
    this.rejected = Objects.requireNonNull(rejected, "rejected");
  }

  /** Returns the worker's session, and holds it until {@link #close}. */
  Session session() {
    if (session == null) {
      session = shared.acquire();
    }
    return session;
  }

  /** Flink also closes a function that failed to open. */
  void close() {
    if (session != null) {
      session = null;
      shared.release();
    }
  }

  boolean isReset(I record) {
    return adapter.isReset(record);
  }

  /** Returns the type of the records, which the side output's type holds. */
  TypeInformation<I> recordType() {
    if (rejected.getTypeInfo() instanceof TupleTypeInfoBase<?> tuple) {
      return tuple.getTypeAt(0);
    }
    throw new InvalidDataException(
        "the side output's type is " + rejected.getTypeInfo() + ", expected a Types.TUPLE");
  }

  void reject(
      I record,
      @Nullable String reason,
      BiConsumer<OutputTag<Tuple2<I, String>>, Tuple2<I, String>> sideOutput) {
    sideOutput.accept(rejected, Tuple2.of(record, reason));
  }

  /** Emits the record's result or its rejection, and returns whether the model ran. */
  boolean score(
      I record,
      UnaryOperator<Map<String, Tensor>> model,
      Collector<O> results,
      BiConsumer<OutputTag<Tuple2<I, String>>, Tuple2<I, String>> sideOutput) {
    Map<String, Tensor> outputs =
        attempt(record, () -> model.apply(adapter.inputs(record)), sideOutput);
    if (outputs != null) {
      results.collect(adapter.result(record, outputs));
    }
    return outputs != null;
  }

  /**
   * Returns a model's outputs, or rejects the record and returns null. A full heap is no fault of
   * the record's, so it fails the task, which then takes the record again.
   */
  @Nullable Map<String, Tensor> attempt(
      I record,
      Supplier<Map<String, Tensor>> model,
      BiConsumer<OutputTag<Tuple2<I, String>>, Tuple2<I, String>> sideOutput) {
    try {
      return model.get();
    } catch (InvalidDataException | LimitExceededException e) {
      if (ExceptionUtils.findThrowable(e, OutOfMemoryError.class).isPresent()) {
        throw e;
      }
      reject(record, e.getMessage(), sideOutput);
      return null;
    }
  }
}

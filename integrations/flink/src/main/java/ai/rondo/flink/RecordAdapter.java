package ai.rondo.flink;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.io.Serializable;
import java.util.Map;

/**
 * Translates between a job's records and a model's tensors.
 *
 * @param <I> the records that come in
 * @param <O> the results that go out
 */
public interface RecordAdapter<I, O> extends Serializable {
  /**
   * Returns the model's inputs for a record, without those that carry state.
   *
   * @throws InvalidDataException to send the record to the side output
   */
  Map<String, Tensor> inputs(I record);

  /** Returns the result for a record, given the model's outputs by name. */
  O result(I record, Map<String, Tensor> outputs);

  /**
   * Returns whether a record is a signal, such as the end of a call, rather than data. It drops its
   * key's state, if there is any, and has no result.
   */
  default boolean isReset(I record) {
    return false;
  }
}

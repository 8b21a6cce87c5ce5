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

  /**
   * Returns the result for a record, given the model's outputs by name. With strides or look-ahead,
   * these hold the frames that the record has made ready; a record that makes none has no result.
   */
  O result(I record, Map<String, Tensor> outputs);

  /**
   * Returns the result for what a stream with strides or look-ahead has held back, once its key is
   * reset or expires, or the input ends. By default it is one more {@link #result} of that record.
   *
   * @param last the record of the stream's last step
   * @since 0.3.0
   */
  default O finalResult(I last, Map<String, Tensor> outputs) {
    return result(last, outputs);
  }

  /**
   * Returns whether a record is a signal, such as the end of a call, rather than data. It ends its
   * key's stream, if there is one, and has no result of its own.
   */
  default boolean isReset(I record) {
    return false;
  }
}

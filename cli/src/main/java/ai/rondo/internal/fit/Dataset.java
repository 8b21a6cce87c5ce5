package ai.rondo.internal.fit;

import ai.rondo.tensor.Tensor;
import java.util.Map;

/** Numbered samples, which are cut into batches on demand. */
public interface Dataset {
  /**
   * Some samples, laid out as the model takes them.
   *
   * @param inputs the model's inputs
   * @param target what its output should be
   */
  record Batch(Map<String, Tensor> inputs, Tensor target) {}

  /** Returns the number of samples. */
  int size();

  /** Returns the batch of these samples. */
  Batch batch(int[] samples);

  /** Returns how many of the next samples share some of a sample's target. */
  default int overlap() {
    return 0;
  }
}

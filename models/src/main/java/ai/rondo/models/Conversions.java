package ai.rondo.models;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.internal.portable.PortableForms;

/**
 * Rewrites of a model that keep what it computes. Each returns a new model with the same input and
 * output names, metadata and documentation strings.
 */
public final class Conversions {
  private Conversions() {}

  /**
   * Returns the model in standard ONNX, for any runtime: SRU becomes MatMul and Scan, WeightNorm
   * becomes ReduceL2, Div and Mul, and a recurrent node with {@code layout=1} gets Transposes
   * around it. A model with SRU or WeightNorm nodes at opset 7 or 8 is raised to opset 9.
   *
   * @throws UnsupportedModelException if it has a node with no such form, such as {@code LSTMGrad}
   */
  public static Model portable(Model model) {
    return PortableForms.lower(model);
  }

  /**
   * Returns the model with its SRU and WeightNorm nodes kept, and their portable forms added as
   * model-local functions. Rondo runs its own kernels for them, and onnxruntime runs the functions.
   * Call this last, before writing such a model; forms from an earlier call are replaced.
   */
  public static Model withPortableFunctions(Model model) {
    return PortableForms.attach(model);
  }
}

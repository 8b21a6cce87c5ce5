package ai.rondo.internal.reference;

import ai.onnxruntime.OnnxTensor;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * onnxruntime at its fastest from Java: one run, repeated on the same direct input buffers and into
 * pinned outputs, so that a call copies and allocates no tensor.
 */
public final class PinnedRun implements Runnable, AutoCloseable {
  private final OrtModel model;
  private final Map<String, OnnxTensor> inputs = new LinkedHashMap<>();
  private final Map<String, OnnxTensor> outputs = new LinkedHashMap<>();

  private PinnedRun(OrtModel model) {
    this.model = model;
  }

  /**
   * Loads a model with the default optimisations, and runs it once to learn its outputs' shapes.
   * Nothing guards against the inputs that abort onnxruntime.
   *
   * @throws UnsupportedModelException if an input or output is not a tensor, and so can't be pinned
   */
  public static PinnedRun of(Model model, Map<String, ? extends Value> inputs, int threads) {
    return of(model, inputs, options -> options.setIntraOpNumThreads(threads));
  }

  /** Does the same with other options. */
  public static PinnedRun of(
      Model model, Map<String, ? extends Value> inputs, OrtModel.Setup setup) {
    PinnedRun run = new PinnedRun(new OrtModel(model, setup));
    try {
      inputs.forEach(
          (name, value) -> run.inputs.put(name, run.model.toNative(tensor(name, value))));
      for (Map.Entry<String, Value> output : run.model.run(inputs).entrySet()) {
        Tensor like = tensor(output.getKey(), output.getValue());
        run.outputs.put(
            output.getKey(), run.model.toNative(Tensor.zeros(like.type(), like.shape())));
      }
      run.run();
      return run;
    } catch (RuntimeException e) {
      run.close();
      throw e;
    }
  }

  private static Tensor tensor(String name, Value value) {
    if (value instanceof Tensor tensor) {
      return tensor;
    }
    throw new UnsupportedModelException("\"" + name + "\" is not a tensor, so it can't be pinned");
  }

  @Override
  public void run() {
    model.run(inputs, outputs);
  }

  /** Returns copies of what the latest run left in the outputs. */
  public Map<String, Value> outputs() {
    Map<String, Value> copies = new LinkedHashMap<>();
    outputs.forEach((name, tensor) -> copies.put(name, OrtValues.toHeap(tensor)));
    return copies;
  }

  @Override
  public void close() {
    inputs.values().forEach(OnnxTensor::close);
    outputs.values().forEach(OnnxTensor::close);
    model.close();
  }
}

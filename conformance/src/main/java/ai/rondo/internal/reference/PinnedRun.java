package ai.rondo.internal.reference;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * onnxruntime at its fastest from Java: one run, repeated on the same direct input buffers and into
 * pinned outputs, so that a call copies and allocates no tensor.
 */
public final class PinnedRun implements Runnable, AutoCloseable {
  private final OrtSession session;
  private final Map<String, OnnxTensor> inputs = new LinkedHashMap<>();
  private final Map<String, OnnxTensor> outputs = new LinkedHashMap<>();

  private PinnedRun(OrtSession session) {
    this.session = session;
  }

  /**
   * Loads a model with the default optimisations, and runs it once to learn its outputs' shapes.
   * Nothing guards against the inputs that abort onnxruntime.
   *
   * @throws UnsupportedModelException if an input or output is not a tensor, and so can't be pinned
   */
  public static PinnedRun of(Model model, Map<String, ? extends Value> inputs, int threads) {
    OrtEnvironment environment = Ort.environment();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      options.setIntraOpNumThreads(threads);
      PinnedRun run = new PinnedRun(environment.createSession(ModelFiles.toBytes(model), options));
      try {
        run.pin(environment, inputs);
      } catch (OrtException | RuntimeException e) {
        run.close();
        throw e;
      }
      return run;
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
  }

  private void pin(OrtEnvironment environment, Map<String, ? extends Value> values)
      throws OrtException {
    for (Map.Entry<String, ? extends Value> input : values.entrySet()) {
      inputs.put(
          input.getKey(),
          OrtValues.toNative(environment, tensor(input.getKey(), input.getValue())));
    }
    try (OrtSession.Result first = session.run(inputs)) {
      for (Map.Entry<String, OnnxValue> output : first) {
        Tensor like = tensor(output.getKey(), OrtValues.toHeap(output.getValue()));
        outputs.put(
            output.getKey(),
            OrtValues.toNative(environment, Tensor.zeros(like.type(), like.shape())));
      }
    }
    run();
  }

  private static Tensor tensor(String name, Value value) {
    if (value instanceof Tensor tensor) {
      return tensor;
    }
    throw new UnsupportedModelException("\"" + name + "\" is not a tensor, so it can't be pinned");
  }

  @Override
  public void run() {
    try {
      session.run(inputs, outputs).close();
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
  }

  /** Returns copies of what the latest run left in the outputs. */
  public Map<String, Value> outputs() {
    Map<String, Value> copies = new LinkedHashMap<>();
    try {
      for (Map.Entry<String, OnnxTensor> output : outputs.entrySet()) {
        copies.put(output.getKey(), OrtValues.toHeap(output.getValue()));
      }
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
    return copies;
  }

  @Override
  public void close() {
    inputs.values().forEach(OnnxTensor::close);
    outputs.values().forEach(OnnxTensor::close);
    try {
      session.close();
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
  }
}

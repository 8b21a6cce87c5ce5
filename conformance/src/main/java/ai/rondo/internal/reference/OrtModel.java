package ai.rondo.internal.reference;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A model that onnxruntime has loaded. Nothing guards against the inputs that abort it. */
public final class OrtModel implements AutoCloseable {
  /** Changes the options of a session that is about to be created. */
  public interface Setup {
    void apply(OrtSession.SessionOptions options) throws OrtException;
  }

  private final OrtEnvironment environment = Ort.environment();
  private final OrtSession session;
  private final List<ValueInfo> outputs;

  public OrtModel(Model model, Setup setup) {
    outputs = model.graph().outputs();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      setup.apply(options);
      session = environment.createSession(ModelFiles.toBytes(model), options);
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
  }

  /** Copies the inputs into native memory, runs, and copies the outputs back. */
  public Map<String, Value> run(Map<String, ? extends Value> inputs) {
    Map<String, OnnxTensor> feeds = new HashMap<>();
    try {
      for (Map.Entry<String, ? extends Value> input : inputs.entrySet()) {
        if (!(input.getValue() instanceof Tensor tensor)) {
          throw new InvalidDataException(
              "input \"" + input.getKey() + "\" is a sequence, expected a tensor");
        }
        feeds.put(input.getKey(), toNative(tensor));
      }
      try (OrtSession.Result result = session.run(feeds)) {
        Map<String, Value> values = new LinkedHashMap<>();
        for (ValueInfo output : outputs) {
          values.put(
              output.name(),
              OrtValues.toHeap(result.get(output.name()).orElseThrow(), output.type()));
        }
        return values;
      }
    } catch (OrtException e) {
      throw Ort.translate(e);
    } finally {
      feeds.values().forEach(OnnxTensor::close);
    }
  }

  /** Returns a native copy of a tensor, which the caller must close. */
  OnnxTensor toNative(Tensor tensor) {
    try {
      return OrtValues.toNative(environment, tensor);
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
  }

  /** Runs on tensors that are in native memory already. */
  void run(Map<String, OnnxTensor> inputs, Map<String, OnnxTensor> pinnedOutputs) {
    try {
      session.run(inputs, pinnedOutputs).close();
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
  }

  @Override
  public void close() {
    try {
      session.close();
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
  }
}

package ai.rondo.conformance;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.reference.AbortGuards;
import ai.rondo.internal.reference.JniStrings;
import ai.rondo.internal.reference.Ort;
import ai.rondo.internal.reference.OrtValues;
import ai.rondo.internal.reference.PlainInputs;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * onnxruntime as an {@link Engine}; {@link Engine#onnxruntime} gives one. It refuses to load a
 * model unless the environment has {@code ORT_DISABLE_TELEMETRY=1}, without which onnxruntime
 * uploads telemetry.
 */
public final class OnnxRuntimeEngine implements Engine {
  static final OnnxRuntimeEngine STOCK =
      new OnnxRuntimeEngine(options -> options.setIntraOpNumThreads(1), true);

  /** Configures each session. */
  @FunctionalInterface
  public interface Setup {
    /** Changes the options of a session that is about to be created. */
    void apply(OrtSession.SessionOptions options) throws OrtException;
  }

  private final Setup setup;
  private final boolean guarded;

  private OnnxRuntimeEngine(Setup setup, boolean guarded) {
    this.setup = setup;
    this.guarded = guarded;
  }

  /** Returns an engine that also applies this setup, for example to add an execution provider. */
  public OnnxRuntimeEngine withSetup(Setup more) {
    return new OnnxRuntimeEngine(
        options -> {
          setup.apply(options);
          more.apply(options);
        },
        guarded);
  }

  /**
   * Returns an engine that leaves models exactly as they are, for timing or when another provider
   * takes the recurrent nodes. On onnxruntime's own kernels, a GRU with no steps or a GRU or LSTM
   * with an empty batch then aborts the JVM.
   */
  public OnnxRuntimeEngine withoutGuards() {
    return new OnnxRuntimeEngine(setup, false);
  }

  @Override
  public Instance load(Model model) {
    OrtEnvironment environment = Ort.environment();
    Instance loaded = PlainInputs.areNeeded(model) ? null : open(environment, model);
    return new Instance() {
      @Override
      public Map<String, ? extends Value> run(Map<String, ? extends Value> inputs) {
        Map<String, ? extends Value> outputs =
            loaded == null || PlainInputs.areNeeded(inputs)
                ? runRewritten(environment, PlainInputs.of(model, inputs))
                : loaded.run(inputs);
        JniStrings.checkOutputs(model, inputs, outputs);
        return outputs;
      }

      @Override
      public void close() {
        if (loaded != null) {
          loaded.close();
        }
      }
    };
  }

  private Map<String, ? extends Value> runRewritten(OrtEnvironment environment, PlainInputs plain) {
    try (Instance instance = open(environment, plain.model())) {
      return instance.run(plain.tensors());
    }
  }

  private Instance open(OrtEnvironment environment, Model model) {
    byte[] bytes = ModelFiles.toBytes(guarded ? AbortGuards.insert(model) : model);
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      setup.apply(options);
      return new Loaded(
          environment, environment.createSession(bytes, options), model.graph().outputs());
    } catch (OrtException e) {
      throw Ort.translate(e);
    }
  }

  private record Loaded(OrtEnvironment environment, OrtSession session, List<ValueInfo> outputs)
      implements Instance {
    @Override
    public Map<String, Value> run(Map<String, ? extends Value> inputs) {
      Map<String, OnnxTensor> feeds = new HashMap<>();
      try {
        for (Map.Entry<String, ? extends Value> input : inputs.entrySet()) {
          if (!(input.getValue() instanceof Tensor tensor)) {
            throw new InvalidDataException(
                "input \"" + input.getKey() + "\" is a sequence, expected a tensor");
          }
          feeds.put(input.getKey(), OrtValues.toNative(environment, tensor));
        }
        try (OrtSession.Result result = session.run(feeds)) {
          Map<String, Value> values = new LinkedHashMap<>();
          for (ValueInfo output : outputs) {
            values.put(
                output.name(),
                typed(OrtValues.toHeap(result.get(output.name()).orElseThrow()), output.type()));
          }
          return values;
        }
      } catch (OrtException e) {
        throw Ort.translate(e);
      } finally {
        feeds.values().forEach(OnnxTensor::close);
      }
    }

    /** The Java API does not tell the element type of an empty sequence. */
    private static Value typed(Value value, ValueType declared) {
      return value instanceof TensorSequence sequence
              && sequence.tensors().isEmpty()
              && declared instanceof ValueType.OfSequence type
          ? new TensorSequence(type.element().elementType(), List.of())
          : value;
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
}

package ai.rondo.conformance;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.graph.Model;
import ai.rondo.internal.reference.AbortGuards;
import ai.rondo.internal.reference.JniStrings;
import ai.rondo.internal.reference.Ort;
import ai.rondo.internal.reference.OrtModel;
import ai.rondo.internal.reference.PlainInputs;
import ai.rondo.tensor.Value;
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
    // This fails at once if onnxruntime cannot start, even where the model is opened by each run.
    Ort.environment();
    OrtModel loaded = PlainInputs.areNeeded(model) ? null : open(model);
    return new Instance() {
      @Override
      public Map<String, ? extends Value> run(Map<String, ? extends Value> inputs) {
        Map<String, ? extends Value> outputs =
            loaded == null || PlainInputs.areNeeded(inputs)
                ? runRewritten(new PlainInputs(model, inputs))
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

  private Map<String, Value> runRewritten(PlainInputs plain) {
    try (OrtModel loaded = open(plain.model())) {
      return loaded.run(plain.tensors());
    }
  }

  private OrtModel open(Model model) {
    return new OrtModel(guarded ? AbortGuards.insert(model) : model, setup::apply);
  }
}

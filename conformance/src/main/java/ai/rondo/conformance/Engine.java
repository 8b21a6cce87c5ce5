package ai.rondo.conformance;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.tensor.Value;
import java.util.Map;

/** A runtime that can be held to test cases, or to another runtime. */
@FunctionalInterface
public interface Engine {
  /**
   * Prepares a model.
   *
   * @throws UnsupportedModelException here or from a run, for an operator, type or mode that the
   *     runtime lacks
   */
  Instance load(Model model);

  /** A loaded model. */
  @FunctionalInterface
  interface Instance extends AutoCloseable {
    /** Returns every output, by name. */
    Map<String, ? extends Value> run(Map<String, ? extends Value> inputs);

    /** Frees native memory, if the runtime holds any. */
    @Override
    default void close() {}
  }

  /** Loads a model, runs it once and frees it. */
  default Map<String, ? extends Value> run(Model model, Map<String, ? extends Value> inputs) {
    try (Instance instance = load(model)) {
      return instance.run(inputs);
    }
  }

  /** Returns Rondo with its default options. */
  static Engine rondo() {
    return rondo(SessionOptions.defaults());
  }

  /** Returns Rondo with these options. */
  static Engine rondo(SessionOptions options) {
    return model -> {
      Session session = Session.open(model, options);
      return inputs -> session.runValues(inputs, RunOptions.defaults());
    };
  }

  /** Returns stock onnxruntime on one thread, guarded against the inputs that abort it. */
  static OnnxRuntimeEngine onnxruntime() {
    return OnnxRuntimeEngine.STOCK;
  }
}

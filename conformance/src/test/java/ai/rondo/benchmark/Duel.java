package ai.rondo.benchmark;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.conformance.CrossCheck;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Model;
import ai.rondo.models.Conversions;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Two calls that do the same work.
 *
 * @param ours the call that the row is about
 * @param theirs the call that it is held against
 * @param cleanUp frees what the calls hold outside this process
 */
record Duel(Supplier<?> ours, Supplier<?> theirs, Runnable cleanUp) {
  static final SessionOptions ONE_THREAD = SessionOptions.defaults().withThreads(1);

  Duel(Supplier<?> ours, Supplier<?> theirs) {
    this(ours, theirs, () -> {});
  }

  /** Sets Rondo against onnxruntime on one thread each. */
  static Duel of(Model model, Map<String, Tensor> inputs, SessionOptions options) {
    return checked(rondo(model, inputs, options), onnxruntime(model, inputs, 1));
  }

  /** Refuses to time two calls whose outputs differ. */
  static Duel checked(
      Supplier<Map<String, ? extends Value>> ours, Supplier<Map<String, ? extends Value>> theirs) {
    requireAgreement(ours.get(), theirs.get(), CrossCheck.DEFAULT_TOLERANCE);
    return new Duel(ours, theirs);
  }

  static void requireAgreement(
      Map<String, ? extends Value> ours, Map<String, ? extends Value> theirs, Tolerance tolerance) {
    tolerance
        .compare(ours, theirs)
        .forEach(
            (name, comparison) -> {
              if (!comparison.matches()) {
                throw new IllegalStateException(
                    "output " + name + ": " + comparison.mismatch().orElseThrow());
              }
            });
  }

  /** Returns a call that copies each input out of its array, and each output into a new one. */
  static Supplier<Map<String, ? extends Value>> rondo(
      Model model, Map<String, Tensor> inputs, SessionOptions options) {
    Session session = Session.open(model, options);
    return () -> copy(session.run(copy(inputs)));
  }

  /**
   * Returns a call with default optimisations. Passing through native memory makes the same copies.
   */
  static Supplier<Map<String, ? extends Value>> onnxruntime(
      Model model, Map<String, Tensor> inputs, int threads) {
    Engine.Instance instance =
        Engine.onnxruntime()
            .withoutGuards()
            .withSetup(options -> options.setIntraOpNumThreads(threads))
            .load(Conversions.portable(model));
    return () -> instance.run(inputs);
  }

  private static Map<String, Tensor> copy(Map<String, Tensor> tensors) {
    Map<String, Tensor> copies = new HashMap<>();
    tensors.forEach((name, tensor) -> copies.put(name, tensor.cast(tensor.type())));
    return copies;
  }
}

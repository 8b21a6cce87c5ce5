package ai.rondo.benchmark;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.conformance.CrossCheck;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Model;
import ai.rondo.internal.reference.PinnedRun;
import ai.rondo.models.Conversions;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One run of a model, which each runtime can be set to repeat. A method here returns a call only if
 * that call's outputs agree with those of onnxruntime on one thread.
 *
 * @param model the model
 * @param inputs its inputs
 * @param options Rondo's options, whose number of threads also holds for onnxruntime
 * @param tolerance how far the outputs may differ
 */
record Work(Model model, Map<String, Tensor> inputs, SessionOptions options, Tolerance tolerance) {
  static final SessionOptions ONE_THREAD = SessionOptions.defaults().withThreads(1);

  Work(Layer layer) {
    this(layer.model(), layer.inputs(), ONE_THREAD, CrossCheck.DEFAULT_TOLERANCE);
  }

  /**
   * A difference in the last bit can round the hidden state to another quantisation level, which
   * changes all later steps.
   */
  static Work quantized(Layer layer) {
    return new Work(layer.quantizedModel(), layer.inputs(), ONE_THREAD, new Tolerance(0, 5e-3));
  }

  /** Both sides get floats that float16 holds exactly, so that their answers can be compared. */
  static Work float16(Layer layer) {
    Map<String, Tensor> weights = layer.weights();
    weights.replaceAll((name, weight) -> weight.cast(ElementType.FLOAT16).cast(ElementType.FLOAT));
    SessionOptions options = ONE_THREAD.withFloat16Weights(true);
    return new Work(layer.model(weights), layer.inputs(), options, CrossCheck.DEFAULT_TOLERANCE);
  }

  Duel onTwoThreadsAndOne(Function<Work, Supplier<?>> side) {
    Work onTwo = new Work(model, inputs, options.withThreads(2), tolerance);
    return new Duel(side.apply(onTwo), side.apply(this));
  }

  Duel againstOnnxRuntime() {
    return new Duel(rondo(), onnxruntime());
  }

  Duel againstPinned() {
    return new Duel(rondo(), pinned());
  }

  Duel againstBoth() {
    return new Duel(rondo(), onnxruntime(), pinned());
  }

  /** Returns a call that copies each input out of its array, and each output into a new one. */
  Supplier<?> rondo() {
    Session session = Session.open(model, options);
    requireRight(session.run(inputs));
    return () -> copy(session.run(copy(inputs)));
  }

  /**
   * Returns a call with default optimisations. Passing through native memory makes the same copies.
   */
  Supplier<?> onnxruntime() {
    Engine.Instance instance =
        Engine.onnxruntime()
            .withoutGuards()
            .withSetup(setup -> setup.setIntraOpNumThreads(options.threads()))
            .load(Conversions.portable(model));
    requireRight(instance.run(inputs));
    return () -> instance.run(inputs);
  }

  /** Returns a call of onnxruntime that makes no copy at all. */
  Supplier<?> pinned() {
    PinnedRun pinned = PinnedRun.of(Conversions.portable(model), inputs, options.threads());
    requireRight(pinned.outputs());
    return () -> {
      pinned.run();
      return pinned;
    };
  }

  private void requireRight(Map<String, ? extends Value> outputs) {
    Duel.requireAgreement(
        outputs, Engine.onnxruntime().run(Conversions.portable(model), inputs), tolerance);
  }

  private static Map<String, Tensor> copy(Map<String, Tensor> tensors) {
    Map<String, Tensor> copies = new HashMap<>();
    tensors.forEach((name, tensor) -> copies.put(name, tensor.cast(tensor.type())));
    return copies;
  }
}

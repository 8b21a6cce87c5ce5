package ai.rondo.benchmark;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.conformance.CrossCheck;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Model;
import ai.rondo.internal.reference.OrtModel;
import ai.rondo.internal.reference.PinnedRun;
import ai.rondo.models.Conversions;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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

  /**
   * Returns Rondo's duel with some rivals, of which all but the pinned one and OpenVINO are plain
   * onnxruntime.
   *
   * @param openVino see {@link Rows#all}
   */
  Duel against(List<String> rivals, String openVino) {
    List<Supplier<?>> sides = new ArrayList<>(List.of(rondo()));
    for (String rival : rivals) {
      sides.add(
          switch (rival) {
            case Rows.PINNED -> pinned();
            case Rows.OPENVINO -> openVino(openVino, /* bfloat16= */ false);
            default -> onnxruntime();
          });
    }
    return new Duel(sides);
  }

  /** Returns a call that copies each input out of its array, and each output into a new one. */
  Supplier<?> rondo() {
    Session session = Session.open(model, options);
    requireRight(session.run(inputs));
    return repeating(session);
  }

  /** Returns such a call, on a session whose outputs the caller has checked. */
  Supplier<?> repeating(Session session) {
    return () -> copy(session.run(copy(inputs)));
  }

  /**
   * Returns a call with default optimisations. Passing through native memory makes the same copies.
   */
  Supplier<?> onnxruntime() {
    return onnxruntime(this::setThreads);
  }

  /** Returns such a call, on a session with other options. */
  Supplier<?> onnxruntime(OrtModel.Setup setup) {
    Engine.Instance instance =
        Engine.onnxruntime()
            .withoutGuards()
            .withSetup(setup::apply)
            .load(Conversions.portable(model));
    requireRight(instance.run(inputs));
    return new Duel.Holding(() -> instance.run(inputs), instance::close);
  }

  /** Returns a call of onnxruntime that makes no copy at all. */
  Supplier<?> pinned() {
    return pinned(this::setThreads);
  }

  /** Returns such a call, on a session with other options. */
  Supplier<?> pinned(OrtModel.Setup setup) {
    PinnedRun pinned = PinnedRun.of(Conversions.portable(model), inputs, setup);
    requireRight(pinned.outputs());
    return new Duel.Holding(
        () -> {
          pinned.run();
          return pinned;
        },
        pinned::close);
  }

  /** Returns a call of OpenVINO that makes no copy. Its outputs are compared with Rondo's. */
  Supplier<?> openVino(String folder, boolean bfloat16) {
    Map<String, Tensor> ours = Session.open(model, options).run(inputs);
    OpenVino peer = new OpenVino(folder, bfloat16, Conversions.portable(model), inputs);
    try {
      Duel.requireAgreement(peer.outputs(ours), ours, tolerance);
    } catch (IllegalStateException e) {
      throw new Refusal("OpenVINO disagrees on " + e.getMessage());
    }
    return new Duel.Holding(peer::run, peer::close);
  }

  void setThreads(OrtSession.SessionOptions host) throws OrtException {
    host.setIntraOpNumThreads(options.threads());
  }

  void requireRight(Map<String, ? extends Value> outputs) {
    Duel.requireAgreement(
        outputs, Engine.onnxruntime().run(Conversions.portable(model), inputs), tolerance);
  }

  private static Map<String, Tensor> copy(Map<String, Tensor> tensors) {
    Map<String, Tensor> copies = new HashMap<>();
    tensors.forEach((name, tensor) -> copies.put(name, tensor.cast(tensor.type())));
    return copies;
  }
}

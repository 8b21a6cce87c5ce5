package ai.rondo.benchmark;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.Tolerance;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.models.Conversions;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Streams of one model, which step into buffers. They carry the model's state pairs, or else its
 * hidden state. The first is fed the work's inputs over and over, and each further one a fainter
 * copy, so that no two have the same range.
 */
final class Streams {
  /** How many streams of a public model step together. */
  static final int COUNT = 64;

  private final Session session;
  private final Map<String, Tensor> states;
  private final List<SessionStream> streams = new ArrayList<>();
  private final List<Map<String, Tensor>> inputs = new ArrayList<>();
  private final List<Map<String, Tensor>> outputs = new ArrayList<>();

  private Streams(Work work, int count) {
    session = Session.open(work.model(), work.options());
    Map<String, String> pairs = session.statePairs().found();
    states = new HashMap<>(work.inputs());
    states.keySet().retainAll(pairs.values());
    Map<String, Tensor> results = session.run(work.inputs());
    for (int i = 0; i < count; i++) {
      try {
        streams.add(pairs.isEmpty() ? session.stream() : session.stream(pairs, states));
      } catch (UnsupportedModelException e) {
        throw new Refusal("it has no stream: " + e.getMessage());
      }
      double gain = 1 - 0.5 * i / count;
      Map<String, Tensor> frame = new HashMap<>(work.inputs());
      frame.keySet().removeAll(pairs.values());
      frame.replaceAll((name, value) -> scaled(value, gain));
      inputs.add(frame);
      outputs.add(buffersLike(results, pairs.keySet()));
    }
  }

  /** Returns a buffer for each output that is no state. */
  static Map<String, Tensor> buffersLike(Map<String, Tensor> outputs, Set<String> states) {
    Map<String, Tensor> buffers = new HashMap<>(outputs);
    buffers.keySet().removeAll(states);
    buffers.replaceAll((name, value) -> Tensor.zeros(value.type(), value.shape()));
    return buffers;
  }

  /** Times a step of one stream against pinned onnxruntime. */
  static Duel step(Work work) {
    Streams one = new Streams(work, 1);
    one.stepAlone();
    one.requireRight(work);
    return new Duel(one::stepAlone, work.pinned());
  }

  /** Times {@code stepAll} against stepping as many streams one by one. */
  static Duel againstAlone(Work work) {
    Streams together = new Streams(work, COUNT);
    Streams alone = new Streams(work, COUNT);
    together.stepAll();
    alone.stepAlone();
    for (int i = 0; i < COUNT; i++) {
      Duel.requireAgreement(together.outputs.get(i), alone.outputs.get(i), new Tolerance(0, 0));
    }
    return new Duel(together::stepAll, alone::stepAlone);
  }

  /**
   * Times a stream for each row of a quantised step against the whole batch in pinned onnxruntime.
   * That takes one range for all rows, so each stream is checked against a run of its row alone.
   */
  static Duel againstQuantizedBatch(Layer batch) {
    Work row = Work.quantized(new Layer(batch.cell(), 1, 1, batch.hidden()));
    String hidden = Integer.toString(batch.hidden());
    List<ValueInfo> anyBatch =
        row.model().graph().inputs().stream()
            .map(input -> ValueInfo.tensor(input.name(), ElementType.FLOAT, "1", "N", hidden))
            .toList();
    Model model = row.model().withGraph(row.model().graph().withInputs(anyBatch));
    Work work = new Work(model, row.inputs(), row.options(), row.tolerance());
    Streams together = new Streams(work, batch.batch());
    together.stepAll();
    together.requireRight(work);
    return new Duel(together::stepAll, Work.quantized(batch).pinned());
  }

  private Object stepAll() {
    session.stepAll(streams, inputs, outputs);
    return outputs;
  }

  private Object stepAlone() {
    for (int i = 0; i < streams.size(); i++) {
      streams.get(i).step(inputs.get(i), outputs.get(i));
    }
    return outputs;
  }

  /** Compares each stream's first step with onnxruntime's run. */
  private void requireRight(Work work) {
    try (Engine.Instance reference =
        Engine.onnxruntime().load(Conversions.portable(work.model()))) {
      for (int i = 0; i < streams.size(); i++) {
        Map<String, Tensor> feeds = new HashMap<>(states);
        feeds.putAll(inputs.get(i));
        Duel.requireAgreement(reference.run(feeds), outputs.get(i), work.tolerance());
      }
    }
  }

  /** A single number is left as it is, since it is a setting that streams in a batch must share. */
  private static Tensor scaled(Tensor value, double gain) {
    if (!value.type().isFloatingPoint() || value.size() == 1) {
      return value;
    }
    double[] values = Arrays.stream(value.toDoubleArray()).map(x -> gain * x).toArray();
    return Tensor.wrap(values, value.shape()).cast(value.type());
  }
}

package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.DOUBLE;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.stream.Chunks;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams against onnxruntime, to which the test hands each frame's state by itself. */
class StreamedFramesTest {
  private static final String CASES = "rondo.cases";

  private static void assertStreamsAgree(
      Model model,
      Map<String, String> pairs,
      Map<String, Tensor> first,
      int frames,
      Tolerance tolerance) {
    SessionStream stream = Session.open(model).stream(pairs);
    Map<String, Value> states = new HashMap<>();
    Map<String, Tensor> inputs = new HashMap<>(first);
    for (String name : pairs.values()) {
      Tensor sample = Objects.requireNonNull(inputs.remove(name));
      states.put(name, Tensor.zeros(sample.type(), sample.shape()));
    }
    try (Engine.Instance reference = Agreement.REFERENCE.load(model)) {
      for (int frame = 0; frame < frames; frame++) {
        int t = frame;
        inputs.replaceAll(
            (name, sample) -> sample.type() == FLOAT ? signal(t, sample.shape()) : sample);
        Map<String, Value> fed = new HashMap<>(states);
        fed.putAll(inputs);
        Map<String, ? extends Value> expected = reference.run(fed);
        pairs.forEach(
            (output, input) -> states.put(input, Objects.requireNonNull(expected.get(output))));
        tolerance
            .compare(stream.step(inputs), expected)
            .forEach(
                (name, comparison) ->
                    assertThat(comparison.mismatch()).as("%s at frame %d", name, t).isEmpty());
      }
    }
  }

  /** Returns a frame of a noisy, voice-like tone that swells and fades. */
  private static Tensor signal(int frame, int... shape) {
    double[] samples = Agreement.random(DOUBLE, frame, shape).toDoubleArray();
    for (int i = 0; i < samples.length; i++) {
      double phase = (0.05 + 0.015 * Math.sin(frame * 0.4)) * i;
      double tone =
          Math.sin(phase)
              + Math.sin(4 * phase)
              + 0.7 * Math.sin(5 * phase)
              + 0.4 * Math.sin(11 * phase);
      samples[i] = 0.01 * samples[i] + 0.15 * Math.max(Math.sin(frame * 0.15), 0) * tone;
    }
    return Tensor.of(samples, shape).cast(FLOAT);
  }

  @Test
  void anExposedModelStreamsAsOnOnnxruntime() {
    GraphBuilder builder = new GraphBuilder("lstm", 17);
    Wire x = builder.input(ValueInfo.tensor("x", FLOAT, "T", "N", "5"));
    Wire w = builder.constant("w", Agreement.random(FLOAT, 1, 1, 28, 5));
    Wire r = builder.constant("r", Agreement.random(FLOAT, 2, 1, 28, 7));
    builder.output(
        x.apply("LSTM", Map.of("hidden_size", Attribute.of(7)), w, r), ValueInfo.undeclared("y"));
    Tensor state = Tensor.zeros(FLOAT, 1, 3, 7);
    assertStreamsAgree(
        StateExposer.expose(builder.buildModel()),
        Map.of("state_h_0_out", "state_h_0", "state_c_0_out", "state_c_0"),
        Map.of("x", Tensor.zeros(FLOAT, 2, 3, 5), "state_h_0", state, "state_c_0", state),
        200,
        Agreement.FLOAT);
  }

  @ParameterizedTest
  @ValueSource(ints = {11, 17})
  void aFileWithStridesAndLookAheadStreamsOnOnnxruntime(int opset) {
    GraphBuilder builder = new GraphBuilder("front end", opset);
    Wire w = builder.constant("w", Agreement.random(FLOAT, 1, 4, 4, 5));
    Wire gates = builder.constant("gates", Agreement.random(FLOAT, 2, 1, 12, 4));
    Map<String, Attribute> halving =
        Map.of("strides", Attribute.ints(2), "pads", Attribute.ints(1, 1));
    Wire frames =
        builder
            .input(ValueInfo.tensor("x", FLOAT, "N", "4", "T"))
            .apply("Pad", Map.of("mode", Attribute.of("reflect")), builder.ints(0, 0, 2, 0, 0, 2))
            .apply("Conv", halving, w);
    Wire h =
        frames
            .transpose(2, 0, 1)
            .apply("GRU", Map.of("hidden_size", Attribute.of(4)), gates, gates)
            .squeeze(1)
            .transpose(1, 2, 0);
    Wire y =
        h.apply("Conv", Map.of("pads", Attribute.ints(2, 2)), w)
            .add(frames)
            .apply("ConvTranspose", halving, w);
    builder.output(y, ValueInfo.tensor("y", FLOAT, "N", "4", "U"));
    Model model = builder.buildModel();
    Model exposed = StateExposer.expose(model);

    Map<String, Tensor> inputs = Map.of("x", Agreement.random(FLOAT, 3, 2, 4, 21));
    Ports ports = Ports.of(exposed);
    Map<String, Tensor> first = new HashMap<>();
    ports.inputs().stream()
        .skip(1)
        .forEach(state -> first.put(state.name(), ports.firstValue(state, inputs)));
    try (Engine.Instance reference = Agreement.REFERENCE.load(exposed)) {
      Map<String, Tensor> joined =
          Objects.requireNonNull(Chunks.of(model))
              .run(
                  fed ->
                      reference.run(fed).entrySet().stream()
                          .collect(
                              Collectors.toMap(
                                  Map.Entry::getKey, output -> (Tensor) output.getValue())),
                  first,
                  inputs,
                  new int[] {0, 1, 1, 1, 9, 0, 1, 8, 0});
      assertThat(
              Agreement.FLOAT.compare(joined, Session.open(model).run(inputs)).get("y").mismatch())
          .isEmpty();
    }
  }

  /**
   * Runs with {@code -Drondo.cases=FOLDER}, where {@code real/} holds public models as backend-test
   * cases.
   */
  @ParameterizedTest
  @EnabledIfSystemProperty(named = CASES, matches = ".+")
  @CsvSource({
    "silero_vad_v6, 1000, stateN, state",
    "silero_vad_dynamo, 1000, stateN, state",
    "dtln_stage1, 200, tf_op_layer_stack_2, input_3",
    "gtcrn_stream, 200, conv_cache_out tra_cache_out inter_cache_out, conv_cache tra_cache"
        + " inter_cache",
    "plc_nsnet2, 200, hn1 hn2, h01 h02"
  })
  void publicModelsStreamAsOnOnnxruntime(String name, int frames, String outputs, String inputs) {
    Path folder = Path.of(System.getProperty(CASES), "real", name);
    Model model = ModelFiles.read(folder.resolve("model.onnx"));
    Map<String, String> pairs = new HashMap<>();
    String[] states = inputs.split(" ", -1);
    for (String output : outputs.split(" ", -1)) {
      pairs.put(output, states[pairs.size()]);
    }
    Map<String, Tensor> first = new HashMap<>();
    for (ValueInfo input : Session.open(model).inputs()) {
      first.put(
          input.name(),
          TensorFiles.read(folder.resolve("test_data_set_0/input_" + first.size() + ".pb")));
    }
    assertStreamsAgree(model, pairs, first, frames, new Tolerance(1e-3, 1e-4));
  }
}

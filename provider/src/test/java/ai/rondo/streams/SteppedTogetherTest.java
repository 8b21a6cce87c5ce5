package ai.rondo.streams;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.graph.ValueInfo;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Streams of the acceptance cases' models give the same bits together as alone. */
@EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
class SteppedTogetherTest {
  /** One full batch, and one that is padded. */
  private static final int STREAMS = 64 + 7;

  private final Random random = new Random(1);

  /** A model without state pairs is streamed by its hidden states. */
  @ParameterizedTest
  @CsvSource({
    "real/silero_vad_v6, stateN, state, true",
    "real/silero_vad_dynamo, stateN, state, true",
    "real/dtln_stage1, tf_op_layer_stack_2, input_3, true",
    "quantized/dynamic_lstm_with_state, hn cn, h c, true",
    "quantized/qoperator_gru_mask_uint8,,, true",
    "deployed/beatnet,,, true",
    "exported/language_model_torchscript,,, true",
    "streaming/causal_conv2d_frequency_stride,,, true",
    "streaming/causal_dilated_residuals,,, true",
    "streaming/causal_max_pool,,, true",
    "streaming/head_on_flattened_rows,,, true",
    "streaming/two_inputs,,, true",
  })
  void agreesWithTwins(String name, String outputs, String inputs, boolean batched) {
    Path folder = Path.of(System.getProperty("rondo.cases"), name);
    Session session = Session.open(folder.resolve("model.onnx"));
    Map<String, Tensor> sample = new HashMap<>();
    for (ValueInfo input : session.inputs()) {
      Path file = folder.resolve("test_data_set_0/input_" + sample.size() + ".pb");
      sample.put(input.name(), (Tensor) TensorFiles.read(file, input.type()));
    }
    Map<String, String> pairs = new HashMap<>();
    for (int i = 0; outputs != null && i < words(outputs).size(); i++) {
      pairs.put(words(outputs).get(i), words(inputs).get(i));
    }
    sample.keySet().removeAll(pairs.values());
    SessionStream fresh = pairs.isEmpty() ? session.stream() : session.stream(pairs);
    List<SessionStream> streams = Stream.generate(fresh::copy).limit(STREAMS).toList();
    List<SessionStream> twins = Stream.generate(fresh::copy).limit(STREAMS).toList();
    for (int round = 0; round < 3; round++) {
      List<Map<String, Tensor>> frames = new ArrayList<>();
      List<Map<String, Tensor>> expected = new ArrayList<>();
      for (SessionStream twin : twins) {
        Map<String, Tensor> frame = new HashMap<>(sample);
        frame.replaceAll((key, tensor) -> varied(tensor));
        frames.add(frame);
        expected.add(twin.step(frame));
      }
      assertThat(session.stepAll(streams, frames)).isEqualTo(expected);
    }
    assertThat(streams.get(0).reasonToStepAlone().isEmpty())
        .as("%s", streams.get(0).reasonToStepAlone())
        .isEqualTo(batched);
  }

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }

  private Tensor varied(Tensor tensor) {
    if (!tensor.type().isFloatingPoint()) {
      return tensor;
    }
    double[] values = tensor.toDoubleArray();
    for (int i = 0; i < values.length; i++) {
      values[i] *= random.nextDouble(0.5, 1.5);
    }
    return Tensor.wrap(values, tensor.shape()).cast(tensor.type());
  }
}

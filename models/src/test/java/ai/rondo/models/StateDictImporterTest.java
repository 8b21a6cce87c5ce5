package ai.rondo.models;

import static ai.rondo.models.Fixtures.assertClose;
import static ai.rondo.models.Fixtures.operators;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StateDictImporterTest {
  private final Fixtures fixtures = new Fixtures();
  private final Map<String, Tensor> keys = new LinkedHashMap<>();
  private final Path file;

  StateDictImporterTest(@TempDir Path folder) {
    file = folder.resolve("weights.safetensors");
  }

  private Tensor add(String key, int... shape) {
    Tensor value = fixtures.random(shape);
    keys.put(key, value);
    return value;
  }

  private LayerWeights addGru(String prefix, String suffix, int inputs) {
    return LayerWeights.pytorch(
        add(prefix + "weight_ih" + suffix, 6, inputs),
        add(prefix + "weight_hh" + suffix, 6, 2),
        add(prefix + "bias_ih" + suffix, 6),
        add(prefix + "bias_hh" + suffix, 6));
  }

  private byte[] encode(String dtype) {
    StringJoiner header = new StringJoiner(",", "{", "}").add("\"__metadata__\":{\"epoch\":\"3\"}");
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    keys.forEach(
        (key, value) -> {
          int begin = data.size();
          byte[] bytes =
              ElementBytes.encode(dtype.equals("F16") ? value.cast(ElementType.FLOAT16) : value);
          for (int i = 0; i < bytes.length; i++) {
            if (!dtype.equals("BF16") || i % 4 >= 2) {
              data.write(bytes[i]);
            }
          }
          header.add(
              "\""
                  + key
                  + "\":{\"dtype\":\""
                  + dtype
                  + "\",\"shape\":"
                  + Arrays.toString(value.shape())
                  + ",\"data_offsets\":["
                  + begin
                  + ","
                  + data.size()
                  + "]}");
        });
    return framed(header.toString(), data.toByteArray());
  }

  private static byte[] framed(String header, byte[] data) {
    byte[] json = header.getBytes(StandardCharsets.UTF_8);
    return ByteBuffer.allocate(8 + json.length + data.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(json.length)
        .put(json)
        .put(data)
        .array();
  }

  private StateDictImporter.Result read(StateDictImporter importer, byte[] bytes)
      throws IOException {
    return importer.read(Files.write(file, bytes));
  }

  private Model read() throws IOException {
    return read(StateDictImporter.defaults(), encode("F32")).model();
  }

  @ParameterizedTest
  @ValueSource(strings = {"F32", "F16", "BF16"})
  void importsWhatTheBuilderBuilds(String dtype) throws IOException {
    List<LayerWeights> layers =
        List.of(
            addGru("a.rnn.", "_l0", 3).andReverse(addGru("a.rnn.", "_l0_reverse", 3)),
            addGru("a.rnn.", "_l1", 4).andReverse(addGru("a.rnn.", "_l1_reverse", 4)));
    add("head.weight", 2, 4);

    StateDictImporter.Result result =
        read(StateDictImporter.defaults().withBatchFirst(), encode(dtype));

    assertThat(result.model().graph())
        .isEqualTo(
            NetworkBuilder.features(3)
                .layout(SequenceLayout.BATCH_FIRST)
                .recurrent(RecurrentStack.of(layers).withInitialStates().withFinalStates())
                .build()
                .graph());
    assertThat(result.unusedKeys()).containsExactly("head.weight");
    assertThat(result.model().metadata().properties()).containsExactly(Map.entry("epoch", "3"));
    assertThat(result.model().metadata().description())
        .isEqualTo(
            "2-layer bidirectional GRU(input 3, hidden 2) with tanh, batch first, from a.rnn");
  }

  @ParameterizedTest
  @CsvSource({
    "'', _v, _g, 6, 1",
    "parametrizations., .original1, .original0, 1, 3",
    "'', _v, _g, 1, 1"
  })
  void normalizedWeightsBecomeNodes(String before, String v, String g, int rows, int columns)
      throws IOException {
    addGru("", "_l0", 3);
    Model plain = read();
    Tensor weight = keys.remove("weight_ih_l0");
    float[] values = weight.toFloatArray();
    double[] norms = new double[rows * columns];
    for (int i = 0; i < values.length; i++) {
      int slice = rows > 1 ? i / 3 : i % columns;
      norms[slice] = Math.hypot(norms[slice], values[i]);
      values[i] *= 4;
    }
    keys.put(before + "weight_ih_l0" + v, Tensor.of(values, 6, 3));
    keys.put(
        before + "weight_ih_l0" + g,
        (norms.length == 1 ? Tensor.of(norms) : Tensor.of(norms, rows, columns))
            .cast(ElementType.FLOAT));

    Model normalized = read();

    Map<String, Tensor> inputs =
        Map.of("input", fixtures.random(4, 2, 3), "h0", fixtures.random(1, 2, 2));
    assertThat(operators(normalized)).containsOnlyOnce("ai.rondo::WeightNorm");
    assertClose(
        Session.open(normalized).run(inputs).get("output"),
        Session.open(plain).run(inputs).get("output"));
  }

  @Test
  void sortsTheInterleavedWeightsOfSru() throws IOException {
    keys.put(
        "rnn_lst.0.weight", Tensor.of(new float[] {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 2, 6));
    keys.put("rnn_lst.0.bias", Tensor.of(new float[] {0, 1, 2, 3}, 4));
    keys.put("rnn_lst.0.weight_c", Tensor.of(new float[] {4, 5, 6, 7}, 4));
    keys.put("rnn_lst.0.scale_x", Tensor.of(new float[] {1.5f}, 1));

    Graph graph =
        read(StateDictImporter.defaults().withBothDirections(), encode("F32")).model().graph();

    assertThat(graph.initializers())
        .containsEntry(
            "rnn.l0.W", Tensor.of(new float[] {0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11}, 2, 3, 2))
        .containsEntry("rnn.l0.B", Tensor.of(new float[] {0, 2, 1, 3}, 2, 2))
        .containsEntry("rnn.l0.V", Tensor.of(new float[] {4, 6, 5, 7}, 2, 2));
    assertThat(graph.nodes())
        .filteredOn(node -> node.opType().equals("SRU"))
        .singleElement()
        .satisfies(
            node ->
                assertThat(node.attributes())
                    .containsEntry("skip_scale", Attribute.of(1.5f))
                    .containsEntry("activation", Attribute.of("Identity")));

    add("ln_lst.0.a", 2);
    assertThatThrownBy(this::read)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("ln_lst.0.a", "layer normalisation");
    add("rnn_lst.0.layer_norm.weight", 2);
    assertThatThrownBy(this::read)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("rnn_lst.0.layer_norm.weight");
  }

  @ParameterizedTest
  @CsvSource({
    "weight_hr_l1, no place",
    "weight_ih_l2, no place",
    "weight_hh_l0_reverse, no place",
    "weight_hh_l0_orig, reparametrisation",
    "parametrizations.weight_hh_l0.original, reparametrisation"
  })
  void refusesByNameWhatWouldChangeTheResult(String key, String reason) {
    addGru("", "_l0", 3);
    add(key, 6, 2);
    assertThatThrownBy(this::read)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll(key, reason);
  }

  @Test
  void choosesACellOnlyWhenAskedIfThereIsAWholeModule() throws IOException {
    addGru("encoder.", "_l0", 3);
    addGru("decoder.", "", 5);
    assertThat(read().metadata().description()).endsWith("from encoder");
    assertThat(read(StateDictImporter.defaults().withPrefix("decoder"), encode("F32")).unusedKeys())
        .hasSize(4)
        .allMatch(key -> key.startsWith("encoder."));
  }

  @Test
  void takesTheHeadFromTheSameCopyOfANetwork() throws IOException {
    for (String copy : List.of("model.", "model_ema.")) {
      addGru(copy + "rnn.", "_l0", 3);
      add(copy + "fc.weight", 1, 2);
    }
    StateDictImporter importer =
        StateDictImporter.defaults().withPrefix("model.rnn").withHead("fc");
    assertThat(read(importer, encode("F32")).unusedKeys())
        .hasSize(5)
        .allMatch(key -> key.startsWith("model_ema."));
    add("model.fc.lora_A", 1, 2);
    assertThatThrownBy(() -> read(importer, encode("F32"))).hasMessageContaining("model.fc.lora_A");
  }

  @Test
  void namesWhatIsMissingOrAmbiguous() throws IOException {
    add("head.weight", 1, 1);
    assertThatThrownBy(this::read).hasMessageContainingAll("weight_ih_l0", "head.weight");
    addGru("encoder.", "_l0", 3);
    assertThatThrownBy(() -> read(StateDictImporter.defaults().withBothDirections(), encode("F32")))
        .hasMessageContaining("encoder.weight_ih_l0_reverse");
    assertThatThrownBy(() -> read(StateDictImporter.defaults(), encode("I32")))
        .hasMessageContaining("I32, expected F32");
    addGru("decoder.", "_l0", 5);
    assertThatThrownBy(this::read).hasMessageContaining("\"decoder\", \"encoder\"");
    assertThatThrownBy(() -> read(StateDictImporter.defaults().withPrefix("coder"), encode("F32")))
        .hasMessageContaining("\"decoder\", \"encoder\"");
    assertThat(
            read(StateDictImporter.defaults().withPrefix("decoder."), encode("F32")).unusedKeys())
        .hasSize(5);
    keys.remove("decoder.bias_hh_l0");
    assertThatThrownBy(
            () -> read(StateDictImporter.defaults().withPrefix("decoder"), encode("F32")))
        .hasMessageContaining("\"decoder.bias_hh_l0\" is missing");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "[1,1]; [0,4]; [2,6]; expected a range",
        "[1,1]; [0,4]; [4,9]; expected a range",
        "[1,1]; [-4,0]; [4,8]; expected a range",
        "[4294967296,4294967296]; [0,4]; [4,8]; do not make",
        "[-1,-1]; [0,4]; [4,8]; do not make",
        "[1,1]; [0]; [4,8]; incomplete",
        "[1.5]; [0,4]; [4,8]; JSON"
      })
  void refusesImpossibleHeaders(String shape, String first, String second, String message) {
    String header =
        "{\"weight_ih_l0\":{\"dtype\":\"F32\",\"shape\":"
            + shape
            + ",\"data_offsets\":"
            + first
            + "},\"weight_hh_l0\":{\"dtype\":\"F32\",\"shape\":[1,1],\"data_offsets\":"
            + second
            + "}}";
    assertThatThrownBy(() -> read(StateDictImporter.defaults(), framed(header, new byte[8])))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining(message);
  }
}

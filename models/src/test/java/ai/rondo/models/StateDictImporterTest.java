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
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StateDictImporterTest {
  private final Fixtures fixtures = new Fixtures();
  private final Map<String, Tensor> keys = new LinkedHashMap<>();
  private final Path file;
  private String metadata = "{\"epoch\":\"3\"}";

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
    StringJoiner header = new StringJoiner(",", "{", "}").add("\"__metadata__\":" + metadata);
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

  /** Adds tensors from a list such as "fc.weight=3x2 fc.bias=3". */
  private void addAll(String shapes) {
    for (String entry : shapes.split(" +", -1)) {
      String[] parts = entry.split("[=x](?=\\d)", -1);
      add(parts[0], Arrays.stream(parts).skip(1).mapToInt(Integer::parseInt).toArray());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "fc.weight=2x2 fc.bias=2;; fc",
        "head.10.weight=2x2 head.10.bias=2 head.2.weight=2x2 head.2.bias=2;;"
            + " ACTIVATION,head.2,ACTIVATION,head.10",
        "classifier.weight=5x2 classifier.bias=5 dense.weight=2x2 dense.bias=2;;"
            + " dense,ACTIVATION,classifier",
        "embed.weight=5x2 a_decoder.weight=5x2; embed; a_decoder",
        "embed.weight=5x2; embed;",
        // Either of these could be the embedding.
        "a.weight=5x2 b.weight=5x2;;",
        // This one could come before the module.
        "proj.weight=2x2 proj.bias=2;;",
        // In each of the rest, an embedding and a head would skip a layer.
        "embed.weight=5x2 position_embed.weight=9x2;;",
        "embed.weight=5x2 input.weight=2x2 input.bias=2 fc.weight=1x2 fc.bias=1;;",
        "policy.weight=3x2 policy.bias=3 value.weight=1x2 value.bias=1;;",
        "conv.weight=2x2x3 fc.weight=1x2 fc.bias=1;;",
        "h0=2 fc.weight=1x2 fc.bias=1;;",
        "norm.weight=2 fc.weight=1x2 fc.bias=1;;"
      })
  void suggestsTheWholeNetworkOrNothing(String shapes, String embedding, String head)
      throws IOException {
    addGru("rnn.", "_l0", 2);
    addAll(shapes);
    StateDictImporter.Result result = read(StateDictImporter.defaults(), encode("F32"));
    assertThat(result.likelyEmbeddings()).isEqualTo(Stream.ofNullable(embedding).toList());
    assertThat(result.likelyHeads()).isEqualTo(Stream.ofNullable(head).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "head.3; lack these weights: \"head.0.weight\"",
        "head.0; withIgnored(head.3)",
        "head.0,head.3; no activation between",
        "head.0,dropout,head.3; no activation between",
        "head.0,ACTIVATION,head.3; still has the word ACTIVATION",
        "head.0,rulu,head.3; \"rulu\", expected an activation",
        "head.0,relu:2,head.3; takes no number",
        "head.3,relu,head.0; expected 1 columns",
        "head; \"head\", expected"
      })
  void refusesAFaultyChainAndSuggestsTheWholeOne(String chain, String fault) {
    addGru("rnn.", "_l0", 3);
    addAll("head.0.weight=2x2 head.3.weight=1x2");
    assertThatThrownBy(() -> read(StateDictImporter.defaults().withHead(chain), encode("F32")))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContainingAll(fault, "withHead(head.0,ACTIVATION,head.3)");
  }

  @Test
  void anEmbeddingOfSomeOfTheInputsIsNoHead() throws IOException {
    addGru("rnn.", "_l0", 3);
    add("embed.weight", 5, 2);
    assertThat(read(StateDictImporter.defaults(), encode("F32")).notes()).isEmpty();
  }

  @Test
  void aSecondModuleOfTheSameShapeIsNoCopy() throws IOException {
    addGru("first.", "_l0", 2);
    addGru("second.", "_l0", 2);
    addAll("softmax.weight=1x2 optimizer.state.0.exp_avg=6x2 epoch=1 criterion.weight=3");
    StateDictImporter importer =
        StateDictImporter.defaults().withPrefix("first").withHead("softmax");

    assertThatThrownBy(() -> read(importer, encode("F32")))
        .hasMessageContaining("withIgnored(second)");
    assertThat(operators(read(importer.withIgnored("second"), encode("F32")).model()))
        .contains("MatMul")
        .doesNotContain("Softmax");
    assertThatThrownBy(() -> read(importer.withIgnored("third"), encode("F32")))
        .hasMessageContaining("nothing to ignore at \"third\"");
  }

  @Test
  void aTiedDecoderIsALayerAndASecondNameForTheEmbeddingIsNot() throws IOException {
    addGru("rnn.", "_l0", 2);
    keys.put("decoder.weight", add("embed.weight", 5, 2));
    StateDictImporter embedded = StateDictImporter.defaults().withEmbedding("embed");
    assertThatThrownBy(() -> read(embedded, encode("F32")))
        .hasMessageContaining("withHead(decoder)");
    StateDictImporter whole = embedded.withHead("decoder");
    Graph graph = read(whole, encode("F32")).model().graph();

    keys.put("dropped.emb.weight", keys.get("embed.weight"));
    assertThat(read(whole, encode("F32")).model().graph()).isEqualTo(graph);

    // This is how safetensors.torch.save_model stores tied weights.
    keys.remove("decoder.weight");
    metadata = "{\"decoder.weight\":\"embed.weight\"}";
    assertThat(read(whole, encode("F32")).model().graph()).isEqualTo(graph);
  }

  @ParameterizedTest
  @CsvSource({
    "rnn.module., rnn.module., rnn",
    "rnn.module., rnn., rnn",
    "rnn.module., rnn., rnn.module",
    "module., '', ''",
    "rnn.lstm., rnn., lstm",
    "rnn., rnn., rnn"
  })
  void takesTheRawWeightsOfWeightDropout(String module, String holder, String prefix)
      throws IOException {
    addGru(module, "_l0", 3);
    Graph graph = read().graph();
    StateDictImporter chosen = StateDictImporter.defaults().withPrefix(prefix);

    keys.put(holder + "weight_hh_l0_raw", keys.remove(module + "weight_hh_l0"));
    assertThat(read().graph()).isEqualTo(graph);
    add(module + "weight_hh_l0", 6, 2);
    assertThat(read().graph()).isEqualTo(graph);
    assertThat(read(chosen, encode("F32")).model().graph()).isEqualTo(graph);

    // The network also holds the module outside its wrapper.
    for (String name : List.of("weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0")) {
      keys.put("outer.bare." + name, keys.get(module + name));
    }
    assertThat(read(chosen.withPrefix("bare"), encode("F32")).model().graph()).isEqualTo(graph);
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

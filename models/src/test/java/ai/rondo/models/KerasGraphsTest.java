package ai.rondo.models;

import static ai.rondo.models.Fixtures.assertClose;
import static ai.rondo.models.SavedFiles.FOLDER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Gradients;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keras models with branches. The expected values are those of the Keras that saved each. */
class KerasGraphsTest {
  private static final Path GRAPHS = FOLDER.resolve("graphs");

  @TempDir Path folder;

  static List<Path> savedModels() throws IOException {
    return SavedFiles.kerasModels(GRAPHS);
  }

  private static Model model(String file) {
    return KerasImporter.read(GRAPHS.resolve(file)).model();
  }

  private static Map<String, Tensor> inputs(Model model, Map<String, Tensor> recorded) {
    Map<String, Tensor> inputs = new HashMap<>();
    model
        .graph()
        .inputs()
        .forEach(port -> inputs.put(port.name(), recorded.get("x" + inputs.size())));
    return inputs;
  }

  @ParameterizedTest
  @MethodSource("savedModels")
  void computesWhatKerasDoes(Path file) throws IOException {
    Map<String, Tensor> recorded = SavedFiles.recorded(file);
    Model model = KerasImporter.read(file).model();

    Map<String, Tensor> outputs = Session.open(model).run(inputs(model, recorded));

    List<ValueInfo> ports = model.graph().outputs();
    for (int i = 0; i < ports.size(); i++) {
      assertClose(outputs.get(ports.get(i).name()), recorded.get("y" + i));
    }
    // A stateful model's arrays are for several calls.
    assertThat(recorded.size() % (ports.size() + model.graph().inputs().size())).isZero();
  }

  @Test
  void severalPortsKeepTheirNames() {
    Model model = model("keras3/translator.keras");

    assertThat(model.graph().inputs())
        .map(ValueInfo::toString)
        .containsExactly("source: int64[N,T]", "target: int64[N,T_1]");
    assertThat(model.graph().outputs())
        .map(ValueInfo::toString)
        .containsExactly(
            "next: float[N,T_1,6]",
            "decoder.1: float[N,4]",
            "decoder.2: float[N,4]",
            "last: float[N,2]");
  }

  @Test
  void inputsThatAreMergedShareTheirLength() {
    assertThat(model("keras2/merges.keras").graph().inputs())
        .map(ValueInfo::toString)
        .containsExactly("a: float[N,T,3]", "b: float[N,T,3]");
  }

  @Test
  void aLengthIsFixedOnlyWhereALayerNeedsIt() {
    assertThat(model("keras3/window.keras").graph().inputs().get(0))
        .hasToString("input: float[N,6,3]");
    assertThat(model("keras3/stateful.keras").graph().inputs().get(0))
        .hasToString("input: float[N,T,3]");
  }

  @Test
  void aStreamCarriesTheStateOfAStatefulModel() throws IOException {
    Map<String, Tensor> recorded = SavedFiles.recorded(GRAPHS.resolve("keras3/stateful.keras"));
    SessionStream stream = Session.open(model("keras3/stateful.keras")).stream();

    for (int call = 0; call < 3; call++) {
      Tensor output = stream.step(Map.of("input", recorded.get("x" + call))).get("output");
      assertClose(output, recorded.get("y" + call));
    }
  }

  @Test
  void aSharedLayerHasItsWeightsOnce() {
    assertThat(Gradients.weightsOf(model("keras3/shared_between_models.keras")))
        .filteredOn(name -> name.startsWith("shared"))
        .containsExactlyInAnyOrder("shared.kernel", "shared.bias");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"translator", "attention", "nested", "cells", "conv_lstm", "recogniser", "window"})
  void hasGradientsByItsWeightsAndNothingElse(String name) throws IOException {
    Path file = GRAPHS.resolve("keras3/" + name + ".keras");
    Model model = KerasImporter.read(file).model();
    Map<String, Tensor> inputs = inputs(model, SavedFiles.recorded(file));
    Map<String, Tensor> outputs = Session.open(model).run(inputs);
    List<String> weights = Gradients.weightsOf(model);

    Map<String, Tensor> gradients =
        Gradients.of(model, List.copyOf(outputs.keySet()), weights).compute(inputs, outputs);

    assertThat(weights)
        .containsExactlyInAnyOrderElementsOf(
            model.graph().initializers().entrySet().stream()
                .filter(
                    weight ->
                        weight.getValue().type() == ElementType.FLOAT
                            && weight.getValue().shape().length > 0)
                .map(Map.Entry::getKey)
                .filter(weight -> !weight.matches("(scaler|normalization|rescaling).*|.*moving_.*"))
                .toList());
    assertThat(weights)
        .allSatisfy(
            weight -> assertThat(gradients.get(weight).toFloatArray()).doesNotContain(Float.NaN));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          keras3/stateful; 'stateful': true; 'stateful': false; GRU "gru
          keras3/stateful; 'go_backwards': false; 'go_backwards': true; no stream can carry
          ../keras3/autoencoder; (?s)'stateful': false(.*)'stateful': false; 'stateful': true$1'stateful': true; its steps are not those of an input
          keras3/translator; (?<='decoder')(.*?)'stateful': false; $1'stateful': true; also given an initial state
          keras3/translator; (?<='backward_layer')(.*?)'unroll': false; $1'unroll': true; Set unroll=False
          keras3/translator; 'score_mode': 'dot'; 'score_mode': 'cos'; score_mode="cos"
          keras3/attention; 'use_gate': false; 'use_gate': true; use_gate=true
          keras3/attention; 'attention_axes': \\[1\\]; 'attention_axes': [2]; attention_axes=[2]
          keras3/cells; 'GRUCell'; 'Mine'; Mine in StackedRNNCells
          keras3/recogniser; \\[-1, 6\\]; [-1, -1]; target_shape=[-1,-1]
          keras3/recogniser; \\[1, 3, 2\\]; [1, 2, 2]; dims=[1,2,2]
          keras3/window; \\[null, 6, 3\\]; [null, null, 3]; an axis that the model leaves open
          keras3/nested; \\['functional\\w*', 0, 0\\]; ['absent', 0, 0]; "absent"
          keras3/translator; \\['encoder', 0, 1\\]; ['encoder', 0, 3]; has no output 3
          keras3/translator; \\['words', 1, 0\\]; ['words', 7, 0]; never made
          """)
  void refusesByName(String file, String expression, String replacement, String mention)
      throws IOException {
    Path edited =
        SavedFiles.edited(GRAPHS.resolve(file + ".keras"), expression, replacement, folder);
    assertThatThrownBy(() -> KerasImporter.read(edited))
        .isInstanceOf(RondoException.class)
        .hasMessageContaining(mention);
  }

  @Test
  void refusesMaskedMergesFromTheVersionsInWhichTheyChanged() throws IOException {
    Map<String, byte[]> entries = SavedFiles.unzip(GRAPHS.resolve("keras3/merges.keras"));
    entries.put("metadata.json", "{\"keras_version\": \"3.3.3\"}".getBytes(UTF_8));
    Path file = SavedFiles.zip(folder.resolve("older"), entries);

    assertThatThrownBy(() -> KerasImporter.read(file)).hasMessageContaining("until 3.5");
  }
}

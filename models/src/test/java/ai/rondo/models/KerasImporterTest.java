package ai.rondo.models;

import static ai.rondo.models.Fixtures.assertClose;
import static ai.rondo.models.Fixtures.operators;
import static ai.rondo.models.SavedFiles.FOLDER;
import static ai.rondo.models.SavedFiles.recorded;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Gradients;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Chains of Keras layers. The expected values are those of TensorFlow 2.15 and of Keras 3. */
class KerasImporterTest {
  @TempDir Path folder;

  static List<Path> savedModels() throws IOException {
    List<Path> files = new ArrayList<>(SavedFiles.kerasModels(FOLDER.resolve("keras2")));
    files.addAll(SavedFiles.kerasModels(FOLDER.resolve("keras3")));
    return files;
  }

  private static Model model(String file) {
    return KerasImporter.read(FOLDER.resolve(file)).model();
  }

  private Path edited(String file, String expression, String replacement) throws IOException {
    return SavedFiles.edited(FOLDER.resolve(file + ".keras"), expression, replacement, folder);
  }

  @ParameterizedTest
  @MethodSource("savedModels")
  void computesWhatKerasDoes(Path file) throws IOException {
    Map<String, Tensor> recorded = recorded(file);

    Model model = KerasImporter.read(file).model();

    assertThat(operators(model)).containsAnyOf("RNN", "GRU", "LSTM").doesNotContain("Scan", "Loop");
    assertClose(
        Session.open(model).run(Map.of("input", recorded.get("input"))).get("output"),
        recorded.get("output"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"stack.h5", "masking.h5", "tokens.h5", "convolutions.h5", "last.h5"})
  void trains(String name) throws IOException {
    Map<String, Tensor> recorded = recorded(FOLDER.resolve("keras3/" + name));
    Map<String, Tensor> input = Map.of("input", recorded.get("input"));
    Tensor target = Tensor.zeros(ElementType.FLOAT, recorded.get("output").shape());
    Model model = model("keras3/" + name);
    Trainer trainer =
        Trainer.of(
            model,
            TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.05, 0))
                .withLengthsIgnored());
    double before = trainer.evaluate(input, target);

    trainer.step(input, target);

    assertThat(trainer.evaluate(input, target)).isLessThan(before);
    assertThat(Gradients.weightsOf(model))
        .containsExactlyInAnyOrderElementsOf(
            model.graph().initializers().keySet().stream()
                .filter(weight -> weight.matches(".*\\.(W|R|B|kernel|bias|gamma|beta|embeddings)"))
                .toList());
  }

  @Test
  void streams() {
    Session session = Session.open(model("keras2/stack.h5"));
    Tensor input = new Fixtures().random(1, 4, 3);
    float[] whole = session.run(Map.of("input", input)).get("output").toFloatArray();
    SessionStream stream = session.stream();

    for (int step = 0; step < 4; step++) {
      Tensor frame =
          Tensor.of(Arrays.copyOfRange(input.toFloatArray(), 3 * step, 3 * step + 3), 1, 1, 3);
      assertClose(
          stream.step(Map.of("input", frame)).get("output"),
          Tensor.of(Arrays.copyOfRange(whole, 3 * step, 3 * step + 3), 1, 1, 3));
    }
  }

  @Test
  void aMaskedModelIsNotStreamed() throws IOException {
    Path forward = edited("keras3/masking", "'go_backwards': true", "'go_backwards': false");
    assertThatThrownBy(() -> Session.open(KerasImporter.read(forward).model()).stream())
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("skip_masked_steps");
  }

  @Test
  void saysWhatItLeavesOut() {
    assertThat(KerasImporter.read(FOLDER.resolve("keras2/stack.h5")).notes())
        .singleElement()
        .asString()
        .endsWith("lstm.recurrent_dropout");
    assertThat(KerasImporter.read(FOLDER.resolve("keras3/convolutions.h5")).notes())
        .singleElement()
        .asString()
        .contains("Conv1D", "ends the mask");
    assertThat(KerasImporter.read(FOLDER.resolve("keras3/tokens.keras")).notes()).isEmpty();
  }

  @Test
  void aGruThatIsOlderThanResetAfterResetsBefore() throws IOException {
    Path old = edited("keras2/stack", ", 'reset_after': false", "");
    assertThat(KerasImporter.read(old).model()).isEqualTo(model("keras2/stack.keras"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          keras3/stack; 'Dropout'; 'Lambda'; Lambda "dropout"
          keras3/stack; 'Dense'; 'LSTM'; LSTM in TimeDistributed
          keras3/stack; 'Sequential'; 'Mine'; "Mine"
          keras3/stack; 'keras.layers', 'class_name': 'LSTM'; null, 'class_name': 'LSTM'; custom.LSTM
          keras3/stack; 'stateful': false; 'stateful': true; LSTM "lstm": it is stateful, while
          keras3/stack; 'return_state': false; 'return_state': true; several outputs in a Sequential
          keras2/stack; 'time_major': false; 'time_major': true; time_major=true
          keras2/tokens; 'time_major': false; 'time_major': true; time_major=true
          keras3/tokens; 'stateful': false; 'stateful': true; LSTM in Bidirectional
          keras3/stack; 'rms_scaling': false; 'rms_scaling': true; rms_scaling=true
          keras3/stack; 'units': 4; 'units': 4, 'novelty': 2; novelty=2
          keras3/stack; 'axis': -1; 'axis': 0; axis=0
          keras3/stack; 'softsign'; 'gelu'; activation="gelu"
          keras3/stack; 'softmax'; {'class_name': 'function'}; activation={
          keras3/stack; (?<='lstm')(.*?)'float32'; $1'int8_from_float32'; int8_from_float32
          keras3/stack; 'units': 4; 'units': 5; kernel is float[3,16], expected [3,20]
          keras3/stack; 'use_bias': true; 'use_bias': false; no place for its weight
          keras3/stack; 'use_bias': false; 'use_bias': true; bias is missing
          keras3/stack; 'LayerNormalization', 'config': \\{.*?\\}, 'registered_name': null, 'build; 'Dropout', 'config': {}, 'build; belongs to no layer
          keras3/stack; \\[null, null, 3\\]; [null, 2, 2, 3]; [None, 2, 2, 3], expected 3 axes
          keras3/tokens; 'merge_mode': 'sum'; 'merge_mode': 'max'; merge_mode="max"
          keras3/masking; 'training': false; 'training': true; called with training=true
          keras2/masking; \\['masking', 0, 0, \\{\\}\\]; ['masking', 0, 0], ['input_2', 0, 0]; expected 2 axes
          keras2/masking; \\['masking', 0, 0; ['dense_1', 0, 0; cycle
          """)
  void refusesByName(String file, String expression, String replacement, String mention)
      throws IOException {
    Path edited = edited(file, expression, replacement);
    assertThatThrownBy(() -> KerasImporter.read(edited))
        .isInstanceOf(RondoException.class)
        .hasMessageContaining(mention);
  }

  @Test
  void saysHowToSaveAWholeModel() {
    assertThatThrownBy(() -> model("keras3/only.weights.h5"))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("model.save(");
  }

  @Test
  void refusesKeras1() throws IOException {
    String bytes = Files.readString(FOLDER.resolve("keras2/last.h5"), ISO_8859_1);
    Path old =
        Files.writeString(folder.resolve("old"), bytes.replace("2.15.0", "1.15.0"), ISO_8859_1);
    assertThatThrownBy(() -> KerasImporter.read(old)).hasMessageContaining("expected Keras 2 or 3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keras2/stack.h5", "keras3/stack.keras"})
  void refusesAFileThatIsCutShort(String name) throws IOException {
    byte[] bytes = Files.readAllBytes(FOLDER.resolve(name));
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length / 2));
    assertThatThrownBy(() -> KerasImporter.read(cut))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("cut short");
  }
}

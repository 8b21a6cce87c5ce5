package ai.rondo.training;

import static ai.rondo.training.Nets.longs;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Fine-tunes the public models in {@code real/} of the folder that {@code rondo.cases} names. */
@EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
class PublicModelsTest {
  private static final Pattern SUGGESTION = Pattern.compile("train on \"([^\"]+)\"");

  private static Path real() {
    return Path.of(System.getProperty("rondo.cases"), "real");
  }

  /** The tagger is fed its weights as inputs, so it has none to train. */
  @TestFactory
  Stream<DynamicTest> eachMovesTowardsAnotherOutput() throws IOException {
    try (Stream<Path> folders = Files.list(real())) {
      return folders.filter(Files::isDirectory).sorted().toList().stream()
          .filter(folder -> !folder.endsWith("kinference_pos_tagger"))
          .map(
              folder ->
                  DynamicTest.dynamicTest(folder.getFileName().toString(), () -> fineTune(folder)));
    }
  }

  private static void fineTune(Path folder) {
    Model model = ModelFiles.read(folder.resolve("model.onnx"));
    Map<String, Tensor> inputs = new HashMap<>();
    for (ValueInfo input : Session.open(model).inputs()) {
      Path file = folder.resolve("test_data_set_0/input_" + inputs.size() + ".pb");
      inputs.put(input.name(), TensorFiles.read(file));
    }
    TrainingOptions options = TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adam(1e-5));
    String value = model.graph().outputs().get(0).name();
    Trainer trainer;
    try {
      trainer = Trainer.of(model, options);
    } catch (InvalidDataException integerOutput) {
      value =
          SUGGESTION
              .matcher(integerOutput.getMessage())
              .results()
              .findFirst()
              .orElseThrow()
              .group(1);
      trainer = Trainer.of(model, options.withOutput(value));
    }
    Tensor output = trainer.predict(inputs).get(value);
    double[] halved = Arrays.stream(output.toDoubleArray()).map(y -> y / 2).toArray();
    Tensor target = Tensor.of(halved, output.shape());
    double before = trainer.step(inputs, target);
    trainer.step(inputs, target);
    assertThat(trainer.evaluate(inputs, target)).isLessThan(before);
    assertThat(Session.open(ModelFiles.toBytes(trainer.model())).run(inputs)).isNotEmpty();
  }

  @Test
  void everyWeightOfTheKerasLoopsLearns() {
    Model model = ModelFiles.read(real().resolve("manshoor_keras_loop/model.onnx"));
    Trainer trainer =
        Trainer.of(model, TrainingOptions.of(Loss.crossEntropy(), Optimizer.adam(1e-3)));
    Map<String, Tensor> before = trainer.parameters();
    double[] words = new Random(1).ints(33, 1, 4620).asDoubleStream().toArray();
    trainer.step(Map.of("input_layer", Tensor.of(words, 1, 33).cast(ElementType.FLOAT)), longs(7));
    // An embedding, two LSTM layers of three tensors, and a head of two.
    assertThat(trainer.parameters())
        .hasSize(9)
        .allSatisfy((name, value) -> assertThat(value).as(name).isNotEqualTo(before.get(name)));
  }

  @Test
  void theOcrModelLearnsToReadAMadeUpLine() {
    Model model = ModelFiles.read(real().resolve("paddleocr_en_crnn/model.onnx"));
    int width = 48;
    float[] pixels = new float[3 * 32 * width];
    for (int i = 0; i < pixels.length; i++) {
      int row = i / width % 32;
      int column = i % width;
      pixels[i] = row > 6 && row < 26 && (column + row * (column / 16)) % 16 < 5 ? -1 : 1;
    }
    Map<String, Tensor> line = Map.of("x", Tensor.of(pixels, 1, 3, 32, width));
    Tensor text = Tensor.of(new int[] {20, 31, 31}, 1, 3);
    Trainer trainer = Trainer.of(model, TrainingOptions.of(Loss.ctc(0), Optimizer.adam(2e-4)));
    double before = trainer.evaluate(line, text);
    for (int step = 0; step < 25; step++) {
      trainer.step(line, text);
    }
    assertThat(trainer.evaluate(line, text)).isLessThan(before / 10);
    Tensor scores = trainer.predict(line).values().iterator().next();
    assertThat(CtcDecoder.greedy(0, 1).decode(scores)).containsExactly(text.toIntArray());
  }
}

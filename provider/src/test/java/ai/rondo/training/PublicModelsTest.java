package ai.rondo.training;

import static ai.rondo.training.Nets.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.RunOptions;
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
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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
    assertOutputs(trainer.predict(inputs), expected(folder, model));
    Tensor output = trainer.predict(inputs).get(value);
    double[] halved = Arrays.stream(output.toDoubleArray()).map(y -> y / 2).toArray();
    Tensor target = Tensor.of(halved, output.shape());
    double before = trainer.step(inputs, target);
    trainer.step(inputs, target);
    double after = trainer.evaluate(inputs, target);
    assertThat(after).isLessThan(before);

    Session saved = Session.open(ModelFiles.toBytes(trainer.model()));
    assertOutputs(trainer.predict(inputs), saved.run(inputs));
    double[] tuned =
        saved
            .run(inputs, RunOptions.defaults().withOutputs(List.of(value)))
            .get(value)
            .toDoubleArray();
    double loss =
        IntStream.range(0, tuned.length)
            .mapToDouble(i -> Math.pow(tuned[i] - halved[i], 2))
            .average()
            .orElseThrow();
    assertThat(loss).as("the saved model's loss").isCloseTo(after, within((before - after) / 10));
  }

  /** Returns the outputs that onnxruntime gave for the original model. */
  private static Map<String, Tensor> expected(Path folder, Model model) {
    Map<String, Tensor> outputs = new HashMap<>();
    for (ValueInfo output : model.graph().outputs()) {
      Path file = folder.resolve("test_data_set_0/output_" + outputs.size() + ".pb");
      outputs.put(output.name(), TensorFiles.read(file));
    }
    return outputs;
  }

  /** Compares within the tolerances that these cases state: 1e-3 relative and 1e-4 absolute. */
  private static void assertOutputs(Map<String, Tensor> actual, Map<String, Tensor> expected) {
    expected.forEach(
        (name, tensor) -> {
          assertThat(actual.get(name).shape()).as(name).isEqualTo(tensor.shape());
          double[] found = actual.get(name).toDoubleArray();
          double[] right = tensor.toDoubleArray();
          assertThat(
                  IntStream.range(0, right.length)
                      .filter(
                          i ->
                              !(Math.abs(found[i] - right[i]) <= 1e-4 + 1e-3 * Math.abs(right[i]))))
              .as("the positions at which %s is wrong", name)
              .isEmpty();
        });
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

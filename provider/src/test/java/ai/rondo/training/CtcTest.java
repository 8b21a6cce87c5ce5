package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static ai.rondo.training.Nets.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class CtcTest {
  private static final int STEPS = 5;
  private static final int CLASSES = 3;
  private static final Tensor LOGITS = Sketch.uniform(new Random(1), -2, 2, STEPS, 2, CLASSES);

  /** Returns −log of the summed probability of every path of a row that decodes to the labels. */
  private static double byEveryPath(int row, int steps, int blank, int... labels) {
    double[] logits = LOGITS.toDoubleArray();
    double total = 0;
    for (int path = 0; path < Math.pow(CLASSES, steps); path++) {
      double[] oneHot = new double[steps * CLASSES];
      double probability = 1;
      for (int t = 0, rest = path; t < steps; t++, rest /= CLASSES) {
        int at = (t * 2 + row) * CLASSES;
        oneHot[t * CLASSES + rest % CLASSES] = 1;
        probability *=
            Math.exp(logits[at + rest % CLASSES])
                / Arrays.stream(logits, at, at + CLASSES).map(Math::exp).sum();
      }
      int[] spelled =
          CtcDecoder.greedy(blank, 0).decode(Tensor.of(oneHot, steps, 1, CLASSES)).get(0);
      total += Arrays.equals(spelled, labels) ? probability : 0;
    }
    return -Math.log(total);
  }

  private static Target labels(long... both) {
    return Target.of(Tensor.of(both, 2, both.length / 2));
  }

  @Test
  void theLossSumsAllPaths() {
    double expected = (byEveryPath(0, 5, 0, 1, 1, 2) / 3 + byEveryPath(1, 5, 0, 2)) / 2;
    for (String activation : List.of("Identity", "Softmax", "Transpose perm=[1,0,2]")) {
      Probe.check(Loss.ctc(0), activation, LOGITS, labels(1, 1, 2, 2, 0, -1), expected);
    }
    Target counted = labels(1, 1, 2, 2, 1, 99).withLabelCounts(longs(3, 1));
    Probe.check(Loss.ctc(0).withClassAxis(1), "Transpose perm=[1,2,0]", LOGITS, counted, expected);
  }

  @Test
  void lengthsWeightsEmptyRowsAndALastBlank() {
    Target target = labels(0, 1, -1, -1).withLengths(longs(2, 4)).withWeights(doubles(3, 1));
    double expected = (3 * byEveryPath(0, 2, 2, 0, 1) / 2 + byEveryPath(1, 4, 2)) / 4;
    Probe.check(Loss.ctc(-1), "Identity", LOGITS, target, expected);
  }

  @Test
  void labelsThatCannotBeSpelledAreRefused() {
    Trainer trainer = Probe.trainer(Loss.ctc(0), "Identity", LOGITS);
    assertThatThrownBy(() -> trainer.step(Map.of(), labels(1, 0, 0, 0, 1, 1, 1, 2)))
        .hasMessageContaining("the 4 labels of row 1 need 6 steps, but the output has 5");
    assertThatThrownBy(() -> trainer.step(Map.of(), labels(1, 0, 2, 1, 1, 1)))
        .hasMessageContaining("label 1 of row 0 is 0, expected a class from 0 to 2 other than");
  }

  @Test
  void theDecoderJoinsRepeatsAndDropsBlanks() {
    Tensor scores = doubles(0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 0, 1).reshape(2, 4, 2);
    CtcDecoder decoder = CtcDecoder.greedy(0, 1);
    assertThat(decoder.decode(scores)).containsExactly(new int[] {1, 1}, new int[] {1});
    assertThat(decoder.decode(scores, longs(3, 3))).containsExactly(new int[] {1}, new int[0]);
    assertThatThrownBy(() -> decoder.decode(scores, longs(5, 3)))
        .hasMessageContaining("expected 2 numbers from 0 to 4");
  }

  /** The cases hold PyTorch's loss of each row, and the gradient of the sum of those. */
  @TestFactory
  @EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
  Stream<DynamicTest> matchesPyTorch() throws IOException {
    try (Stream<Path> folders = Files.list(Path.of(System.getProperty("rondo.cases"), "ctc"))) {
      return folders.toList().stream()
          .map(folder -> DynamicTest.dynamicTest(folder.toString(), () -> checkCase(folder)));
    }
  }

  private static void checkCase(Path folder) {
    Function<String, Tensor> read = name -> TensorFiles.read(folder.resolve(name + ".npy"));
    Tensor logits = read.apply("logits");
    Target target =
        Target.of(read.apply("targets"))
            .withLengths(read.apply("input_lengths"))
            .withLabelCounts(read.apply("target_lengths"));
    double[] counts =
        Arrays.stream(read.apply("target_lengths").toDoubleArray())
            .map(n -> Math.max(n, 1))
            .toArray();
    Trainer trainer = Probe.trainer(Loss.ctc(0).withTimeAxis(0), "Identity", logits);
    double[] losses = new double[counts.length];
    for (int row = 0; row < counts.length; row++) {
      double[] alone = new double[counts.length];
      alone[row] = 1;
      losses[row] = counts[row] * trainer.evaluate(Map.of(), target.withWeights(doubles(alone)));
    }
    assertNear(losses, read.apply("loss"));
    trainer.setLearningRate(Arrays.stream(counts).sum());
    trainer.step(Map.of(), target.withWeights(doubles(counts)));
    double[] gradient = logits.toDoubleArray();
    double[] after = trainer.parameters().get("w").toDoubleArray();
    Arrays.setAll(gradient, i -> gradient[i] - after[i]);
    assertNear(gradient, read.apply("gradient"));
  }

  private static void assertNear(double[] actual, Tensor reference) {
    double[] expected = reference.toDoubleArray();
    assertThat(actual).hasSameSizeAs(expected);
    for (int i = 0; i < expected.length; i++) {
      assertThat(actual[i]).isCloseTo(expected[i], within(2e-5 + 1e-4 * Math.abs(expected[i])));
    }
  }
}

package ai.rondo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Target;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which samples are held out, and how a model is measured on them. */
class ValidationTest {
  private static final Model CLASSIFIER =
      NetworkBuilder.features(1).layout(SequenceLayout.BATCH_FIRST).lastStep().linear(4).build();

  private static Trainer trainer(Model model, Loss loss) {
    return Trainer.of(model, TrainingOptions.of(loss, Optimizer.sgd(0.1, 0)));
  }

  /** Returns 100 samples of five steps, in classes of 50, 30, 19 and 1. */
  private static Fit sorted(IntToDoubleFunction element, FitOptions options) {
    Tensor x = Tensor.of(IntStream.range(0, 500).mapToDouble(element).toArray(), 100, 5, 1);
    Tensor y = Tensor.of(IntStream.range(0, 100).mapToLong(ValidationTest::label).toArray(), 100);
    Dataset data = Datasets.of(CLASSIFIER).withNotes(note -> {}).arrays(Map.of("input", x), y);
    return Fit.of(trainer(CLASSIFIER, Loss.crossEntropy()), data, options);
  }

  private static long label(int sample) {
    return IntStream.of(50, 80, 99).filter(first -> sample >= first).count();
  }

  @Test
  void eachClassGivesItsShareAndTheSeedSaysWhich() {
    FitOptions options = FitOptions.defaults().withTest(true);
    Fit fit = sorted(Math::sin, options);
    List<Integer> heldOut = fit.split().validation();
    assertThat(heldOut)
        .map(ValidationTest::label)
        .containsExactly(0L, 0L, 0L, 0L, 0L, 1L, 1L, 1L, 2L, 2L);
    assertThat(fit.split().training()).hasSize(90).doesNotContainAnyElementsOf(heldOut);
    assertThat(fit.testSamples()).hasSize(5).isSubsetOf(heldOut);
    assertThat(sorted(Math::sin, options).split()).isEqualTo(fit.split());
    assertThat(sorted(Math::sin, options.withSeed(1)).split()).isNotEqualTo(fit.split());
  }

  /** Returns an element of windows of five steps, which start two steps apart. */
  private static double windowed(int element) {
    return Math.sin(Math.floorDiv(element, 5) * 2 + element % 5);
  }

  private static Dataset.Split split(IntToDoubleFunction input, IntToDoubleFunction target) {
    Tensor x = Tensor.of(IntStream.range(0, 500).mapToDouble(input).toArray(), 100, 5, 1);
    Tensor y = Tensor.of(IntStream.range(0, 400).mapToDouble(target).toArray(), 100, 4);
    return Datasets.of(CLASSIFIER).withNotes(note -> {}).arrays(Map.of("input", x), y).split(10, 0);
  }

  @Test
  void windowsOfASeriesKeepTheirOrder() {
    List<Integer> last = IntStream.range(90, 100).boxed().toList();
    assertThat(split(ValidationTest::windowed, Math::cos))
        .isEqualTo(new Dataset.Split(IntStream.range(0, 90).boxed().toList(), last));
    assertThat(sorted(Math::sin, FitOptions.defaults().withValidationAtEnd()).split().validation())
        .isEqualTo(last);
    assertThat(split(i -> i % 5 == 2 ? Math.sin(i) : 0, Math::cos).validation())
        .as("padding is no overlap")
        .isNotEqualTo(last);
  }

  @Test
  void noHeldOutTargetIsTrainedOn() {
    Dataset.Split split =
        split(ValidationTest::windowed, i -> Math.sin(Math.floorDiv(i, 4) * 2 + 5 + i % 4));
    assertThat(split.training()).endsWith(88);
    assertThat(split.validation()).startsWith(90);
  }

  @Test
  void aTestLeavesRoomForValidationBeforeIt() {
    Model model = NetworkBuilder.features(1).layout(SequenceLayout.BATCH_FIRST).linear(1).build();
    List<String> name = List.of("v");
    Series series =
        Series.of(
            name, Tensor.of(IntStream.range(0, 110).mapToDouble(Math::sin).toArray(), 110, 1));
    Dataset data = Datasets.of(model).windows(List.of(series), new Windowing(name, 10, 1));
    Fit fit =
        Fit.of(trainer(model, Loss.meanSquaredError()), data, FitOptions.defaults().withTest(true));
    // Five windows validate and five test. Nine before each part share targets with it.
    assertThat(fit.testSamples()).containsExactly(95, 96, 97, 98, 99);
    assertThat(fit.split().validation()).startsWith(81);
    assertThat(fit.split().training()).endsWith(71);
  }

  @Test
  void windowsThatAreStoredByClassGiveTheEndOfEachClass() {
    assertThat(sorted(ValidationTest::windowed, FitOptions.defaults()).split().validation())
        .containsExactly(45, 46, 47, 48, 49, 77, 78, 79, 97, 98);
  }

  @Test
  void aCommonTargetDoesNotCrowdOutTheOthers() {
    assertThat(split(Math::sin, i -> i < 240 ? 0 : i).validation())
        .filteredOn(sample -> sample >= 60)
        .hasSizeBetween(2, 6);
  }

  @Test
  void anInputThatIsNoStateIsNotTakenAsZeros() {
    GraphBuilder builder = new GraphBuilder("sales", 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "N", "1"));
    Wire price = builder.input(ValueInfo.tensor("price", ElementType.FLOAT, "N", "1"));
    builder.output(x.mul(price), ValueInfo.tensor("y", ElementType.FLOAT, "N", "1"));
    Tensor ones = Tensor.of(new float[] {1, 1}, 2, 1);
    Dataset data =
        Datasets.of(builder.buildModel()).withNotes(note -> {}).arrays(Map.of("x", ones), ones);
    assertThatThrownBy(() -> data.batch(new int[] {0}))
        .hasMessageContainingAll("price", "is not given");
  }

  /** Returns the steps that count in the loss of a window of four rows, with an output at each. */
  private static double[] counted(RecurrentStack stack, Path folder, String csv)
      throws IOException {
    Model model =
        NetworkBuilder.features(1)
            .layout(SequenceLayout.BATCH_FIRST)
            .recurrent(stack)
            .linear(1)
            .build();
    CsvOptions options = CsvOptions.defaults().withMissing(Missing.FILL).withNotes(note -> {});
    List<Series> series = Series.read(Files.writeString(folder.resolve("s.csv"), csv), options);
    Batch batch =
        Datasets.of(model).windows(series, new Windowing(List.of("v"), 4, 1)).batch(new int[] {0});
    return batch
        .answers(trainer(model, Loss.meanSquaredError()))
        .orElseThrow()
        .weights()
        .toDoubleArray();
  }

  @Test
  void targetsThatAreFilledOrInSightDoNotCount(@TempDir Path folder) throws IOException {
    RecurrentStack gru = RecurrentStack.gru(3);
    assertThat(counted(gru, folder, "v\n.1\n.5\n.2\n.7\n.3\n")).containsExactly(1, 1, 1, 1);
    assertThat(counted(gru, folder, "v\n.1\n.5\nNA\n.7\n.3\n")).containsExactly(1, 0, 1, 1);
    assertThat(counted(gru.withBothDirections(), folder, "v\n.1\n.5\n.2\n.7\n.3\n"))
        .containsExactly(0, 0, 0, 1);
  }

  @Test
  void aResumedRunMustHoldOutTheSameSamples(@TempDir Path folder) {
    FitOptions options = FitOptions.defaults().withEpochs(1).withCheckpoint(folder.resolve("c"));
    sorted(Math::sin, options).run(epoch -> {});
    assertThatThrownBy(sorted(Math::sin, options.withSeed(1))::resume)
        .hasMessageContaining("held out other samples");
  }

  @Test
  void aStoredRunWithoutACourseGoesOnAsItBegan(@TempDir Path folder) {
    Path file = folder.resolve("c");
    FitOptions options = FitOptions.defaults().withCheckpoint(file);
    Fit first = sorted(Math::sin, options.withEpochs(1).withValidationAtEnd().withBestEpoch(false));
    first.run(epoch -> {});
    Map<String, Tensor> notes = new HashMap<>(first.trainer().restoreCheckpoint(file));
    notes.remove("course");
    first.trainer().saveCheckpoint(file, notes);
    Fit resumed = sorted(Math::sin, options);
    resumed.resume();
    resumed.run(epoch -> {});
    assertThat(resumed.split()).isEqualTo(first.split());
    assertThat(resumed.keptEpoch()).isEqualTo(10);
  }

  @Test
  void theReportCountsWhatTheLossCounts() {
    // The model gives each token's own class.
    Model tagger =
        NetworkBuilder.embedding(Tensor.of(new float[] {1, 0, 0, 0, 2, 0, 0, 0, 3}, 3, 3))
            .layout(SequenceLayout.BATCH_FIRST)
            .build();
    Map<String, Tensor> tokens = Map.of("input", Tensor.of(new long[] {1, 2, 0, 2, 0, 0}, 2, 3));
    Target tags = Target.of(Tensor.of(new long[] {1, 1, 0, 2, 0, 0}, 2, 3));
    Loss loss = Loss.crossEntropy().withTimeAxis(1);
    for (Report report :
        List.of(
            Report.of(trainer(tagger, Loss.crossEntropy(0)), List.of(new Batch(tokens, tags))),
            Report.of(
                trainer(tagger, loss.withClassWeights(1, 5, 1)),
                List.of(new Batch(tokens, tags.withLengths(Tensor.of(new int[] {2, 1}, 2))))),
            Report.of(
                trainer(tagger, loss),
                List.of(
                    new Batch(
                        tokens,
                        tags.withWeights(Tensor.of(new int[] {1, 1, 0, 1, 0, 0}, 2, 3))))))) {
      assertThat(report.accuracy()).isEqualTo(2 / 3.0);
      assertThat(
              List.of(report.precision(1), report.recall(1), report.precision(2), report.recall(2)))
          .containsExactly(1.0, 0.5, 0.5, 1.0);
    }
  }

  @Test
  void theModelsOwnLengthsMaskTheMetrics() {
    Model model =
        NetworkBuilder.features(1).lengths().recurrent(RecurrentStack.gru(2)).linear(1).build();
    Map<String, Tensor> inputs =
        Map.of(
            "input",
            Tensor.of(new float[] {1, 1, 1, 1}, 2, 2, 1),
            "lengths",
            Tensor.of(new int[] {1, 1}, 2));
    Dataset data =
        Datasets.of(model)
            .withNotes(note -> {})
            .arrays(inputs, Tensor.of(new float[] {2, 2, 99, 99}, 2, 2, 1));
    Trainer trainer = trainer(model, Loss.meanAbsoluteError());
    Fit fit = Fit.of(trainer, data, FitOptions.defaults().withValidation(0.5));
    double error = 2 - trainer.predict(inputs).get("output").toDoubleArray()[0];
    assertThat(fit.report().meanAbsoluteError()).isCloseTo(error, within(1e-6));
    assertThat(
            Metric.MEAN_ABSOLUTE_ERROR.over(
                fit.heldOutBatches(), in -> trainer.predict(in).get("output")))
        .isCloseTo(error, within(1e-6));
  }

  @Test
  void aBinaryClassifierHasTwoClasses() {
    Model model =
        NetworkBuilder.features(1)
            .lastStep()
            .linearWithoutBias(Tensor.of(new float[] {1}, 1, 1))
            .build();
    Map<String, Tensor> logits = Map.of("input", Tensor.of(new float[] {0.2f, -1, 3}, 1, 3, 1));
    Target labels = Target.of(Tensor.of(new float[] {1, 1, 0}, 3, 1));
    Loss loss = Loss.binaryCrossEntropyWithLogits();
    double weighted =
        trainer(model, loss)
            .evaluate(logits, labels.withWeights(Tensor.of(new int[] {8, 16, 1}, 3)));
    Target masked = labels.withWeights(Tensor.of(new int[] {1, 2, 1}, 3));
    assertThat(trainer(model, loss.withClassWeights(1, 8)).evaluate(logits, masked))
        .isEqualTo(weighted);
    assertThat(trainer(model, loss.withClassWeights(8)).evaluate(logits, masked))
        .isEqualTo(weighted);
    Report report = Report.of(trainer(model, loss), List.of(new Batch(logits, labels)));
    assertThat(List.of(report.accuracy(), report.precision(1), report.recall(1), report.recall(0)))
        .containsExactly(1 / 3.0, 0.5, 0.5, 0.0);
  }
}

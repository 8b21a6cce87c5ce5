package ai.rondo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.error.NonFiniteLossException;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Target;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FitTest {
  private static final Model LINE = NetworkBuilder.features(1).lastStep().linear(1).build();

  private static Trainer trainer(Model model, Loss loss) {
    return Trainer.of(model, TrainingOptions.of(loss, Optimizer.sgd(0.02, 0)));
  }

  /** Training pulls the output up to 9, so it passes the held-out target of 3 on its way. */
  private static Fit overshooting(FitOptions options) {
    return overshooting(trainer(LINE, Loss.meanSquaredError()), options);
  }

  private static Fit overshooting(Trainer trainer, FitOptions options) {
    Dataset data =
        Datasets.of(LINE)
            .withNotes(note -> {})
            .arrays(
                Map.of("input", Tensor.of(new float[] {1, 1}, 1, 2, 1)),
                Tensor.of(new float[] {9, 3}, 2, 1));
    return Fit.of(trainer, data, options.withValidation(0.5).withValidationAtEnd());
  }

  @Test
  void stopsWhenPatienceIsSpentAndKeepsTheBestEpoch() {
    Fit fit = overshooting(FitOptions.defaults());
    Model best = fit.run(epoch -> {});
    assertThat(fit.keptEpoch()).isGreaterThan(1).isEqualTo(fit.history().size() - 20);
    assertThat(ModelFiles.toBytes(best))
        .isEqualTo(
            ModelFiles.toBytes(
                overshooting(FitOptions.defaults().withEpochs(fit.keptEpoch())).run(epoch -> {})));
  }

  @Test
  void aScheduleSetsEachEpochsRate() {
    FitOptions options = FitOptions.defaults().withEpochs(4).withBestEpoch(false);
    Trainer byHand = trainer(LINE, Loss.meanSquaredError());
    double[] rates = {0.01, 0.02, 0.015, 0.005, 0};
    byHand.setLearningRate(rates[0]);
    Fit expected = overshooting(byHand, options);
    expected.run(epoch -> byHand.setLearningRate(rates[epoch.number()]));
    Fit fit = overshooting(options.withSchedule(Schedule.COSINE).withWarmUp(1));
    fit.run(epoch -> {});
    assertThat(fit.history()).isEqualTo(expected.history());

    List<Fit.Epoch> flat = Collections.nCopies(11, new Fit.Epoch(1, 1, 1));
    assertThat(Schedule.PLATEAU.share(flat.subList(0, 5), 0, 20)).isEqualTo(1);
    assertThat(Schedule.PLATEAU.share(flat, 0, 20)).isEqualTo(0.25);
    assertThat(Schedule.LINEAR.share(flat.subList(0, 5), 0, 20)).isEqualTo(0.75);
  }

  @Test
  void theBestEpochSurvivesACheckpoint(@TempDir Path folder) throws IOException {
    FitOptions options = FitOptions.defaults().withCheckpoint(folder.resolve("c")).withEpochs(12);
    Fit first = overshooting(options);
    Model best = first.run(epoch -> {});
    Fit resumed = overshooting(options.withBestEpoch(true).withEpochs(14));
    resumed.resume();
    assertThat(ModelFiles.toBytes(resumed.run(epoch -> {}))).isEqualTo(ModelFiles.toBytes(best));
    assertThat(resumed.history()).hasSize(14);
    assertThat(resumed.relativeLoss()).isEqualTo(first.relativeLoss());

    Files.delete(folder.resolve("c"));
    overshooting(options.withBestEpoch(false)).run(epoch -> {});
    assertThatThrownBy(overshooting(options.withBestEpoch(true))::resume)
        .hasMessageContaining("lacks the weights of the best epoch");
  }

  @Test
  void anEarlierRunsCheckpointIsKept(@TempDir Path folder) throws IOException {
    FitOptions options = FitOptions.defaults().withCheckpoint(folder.resolve("c"));
    overshooting(options).run(epoch -> {});
    byte[] earlier = Files.readAllBytes(folder.resolve("c"));
    assertThatThrownBy(() -> overshooting(options.withEpochs(1)).run(epoch -> {}))
        .hasMessageContaining("exists already; go on from it with Fit.resume");
    assertThat(folder.resolve("c")).hasBinaryContent(earlier);
  }

  @Test
  void aFiniteDivergenceKeepsTheLastGoodEpoch(@TempDir Path folder) throws IOException {
    FitOptions options =
        FitOptions.defaults().withBestEpoch(false).withCheckpoint(folder.resolve("good"));
    Model good = overshooting(options.withEpochs(2)).run(epoch -> {});
    Trainer trainer = trainer(LINE, Loss.meanSquaredError());
    Fit fit = overshooting(trainer, options.withEpochs(3).withCheckpoint(folder.resolve("c")));
    assertThatThrownBy(
            () -> fit.run(epoch -> trainer.setLearningRate(epoch.number() < 2 ? 0.02 : 1e6)))
        .isInstanceOf(NonFiniteLossException.class)
        .hasMessageContaining("has diverged");
    assertThat(fit.history()).hasSize(3).allMatch(epoch -> epoch.training() < 200);
    assertThat(fit.keptEpoch()).isEqualTo(2);
    assertThat(ModelFiles.toBytes(fit.model())).isEqualTo(ModelFiles.toBytes(good));
    assertThat(Files.mismatch(folder.resolve("c"), folder.resolve("good"))).isEqualTo(-1);
  }

  @Test
  void eachSeriesGivesItsEndToValidationAndNoWindowSpansTwo() {
    Model model =
        NetworkBuilder.features(1).layout(SequenceLayout.BATCH_FIRST).lastStep().linear(2).build();
    List<String> columns = List.of("v");
    Dataset data =
        Datasets.of(model)
            .withNotes(note -> {})
            .windows(
                List.of(
                    Series.of(columns, Tensor.of(new double[] {0, 1, 2, 3, 4, 5}, 6, 1)),
                    Series.of(columns, Tensor.of(new double[] {9}, 1, 1)),
                    Series.of(columns, Tensor.of(new double[] {10, 11, 12, 13, 14, 15}, 6, 1))),
                new Windowing(columns, 2, 2));
    assertThat(data.split(2)).isEqualTo(new Dataset.Split(List.of(0, 3), List.of(2, 5)));
    Batch batch = data.batch(new int[] {2, 3});
    assertThat(batch.inputs().get("input").toDoubleArray()).containsExactly(2, 3, 10, 11);
    assertThat(batch.target().toDoubleArray()).containsExactly(4, 5, 12, 13);
  }

  @ParameterizedTest
  @EnumSource(SequenceLayout.class)
  void paddingCountsForNothing(SequenceLayout layout) {
    Model model =
        NetworkBuilder.features(2)
            .layout(layout)
            .lengths()
            .recurrent(RecurrentStack.gru(3).withBothDirections())
            .linear(1)
            .build();
    Dataset data =
        Datasets.of(model)
            .sequences(
                List.of(
                    Tensor.of(new float[] {1, 2}, 1, 2),
                    Tensor.of(new float[] {3, 4, 5, 6, 7, 8}, 3, 2)),
                List.of(Tensor.of(new float[] {1}, 1, 1), Tensor.of(new float[] {2, 3, 4}, 3, 1)));
    Trainer trainer = trainer(model, Loss.meanSquaredError());
    double apart =
        data.batch(new int[] {0}).evaluate(trainer)
            + 3 * data.batch(new int[] {1}).evaluate(trainer);
    Batch padded = data.batch(new int[] {0, 1});
    assertThat(padded.evaluate(trainer)).isCloseTo(apart / 4, within(1e-5));
    assertThat(
            Metric.ROOT_MEAN_SQUARED_ERROR.over(
                List.of(padded), in -> trainer.predict(in).get("output")))
        .isCloseTo(Math.sqrt(apart / 4), within(1e-5));
  }

  @Test
  void tokensAndLabelsArePaddedAndLengthsAreNeeded() {
    List<Tensor> tokens = List.of(Tensor.of(new long[] {1}, 1), Tensor.of(new long[] {2, 3}, 2));
    NetworkBuilder tagger = NetworkBuilder.embedding(4, 2).linear(4);
    assertThatThrownBy(() -> Datasets.of(tagger.build()).sequences(tokens, tokens))
        .hasMessageContaining("no input of lengths");
    Batch batch =
        Datasets.of(tagger.lengths().build()).sequences(tokens, tokens).batch(new int[] {0, 1});
    assertThat(batch.inputs())
        .containsEntry("input", Tensor.of(new long[] {1, 2, 0, 3}, 2, 2))
        .containsEntry("lengths", Tensor.of(new int[] {1, 2}, 2));
    assertThat(batch.target()).isEqualTo(Tensor.of(new long[] {1, 2, -1, 3}, 2, 2));

    List<Tensor> classes = List.of(Tensor.of(new long[] {3}), Tensor.of(new long[] {1}));
    assertThat(
            Datasets.of(tagger.lastStep().build())
                .sequences(tokens, classes)
                .batch(new int[] {1, 0})
                .target())
        .isEqualTo(Tensor.of(new long[] {1, 3}, 2));
  }

  @Test
  void metricsLeaveOutPadding() {
    Tensor scores = Tensor.of(new float[] {1, 0, 0, 1, 0, 1}, 3, 2);
    assertThat(Metric.ACCURACY.of(scores, Tensor.of(new long[] {0, 0, -1}, 3))).isEqualTo(0.5);
    assertThat(
            Metric.MEAN_ABSOLUTE_ERROR.of(
                scores, Tensor.of(new float[] {4, 0, -2, 1, 0, Float.NaN}, 3, 2)))
        .isEqualTo(1);
  }

  @Test
  void metricsRefuseTargetsThatTheyWouldMiscount() {
    Tensor values = Tensor.of(new float[] {1, 100}, 1, 2, 1);
    Target all = Target.of(values);
    Tensor one = Tensor.of(new long[] {1}, 1);
    ToDoubleFunction<Batch> error =
        batch ->
            Metric.MEAN_ABSOLUTE_ERROR.over(List.of(batch), in -> Tensor.of(new float[2], 1, 2, 1));
    assertThat(error.applyAsDouble(new Batch(Map.of(), Map.of("y", all)))).isEqualTo(50.5);
    for (Target part :
        List.of(
            all.withWeights(Tensor.of(new float[] {1, 0}, 1, 2)),
            all.withLengths(one),
            all.withLabelCounts(one))) {
      assertThatThrownBy(() -> error.applyAsDouble(new Batch(Map.of(), part)))
          .hasMessageContaining("which a metric would ignore");
    }
    assertThatThrownBy(() -> error.applyAsDouble(new Batch(Map.of(), Map.of("y", all, "z", all))))
        .hasMessageContaining("targets for [y, z]");
  }
}

package ai.rondo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import ai.rondo.SessionOptions;
import ai.rondo.data.Backtest.Score;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.Period;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ForecasterTest {
  private static final List<String> SALES = List.of("sales");

  private static Series series(int rows, IntToDoubleFunction value) {
    return Series.of(
        SALES, Tensor.wrap(IntStream.range(0, rows).mapToDouble(value).toArray(), rows, 1));
  }

  private static double seasonal(int t) {
    return 5000 + 40 * t + 300 * (t % 4);
  }

  private static List<Series> dated(Path folder, Period spacing) throws IOException {
    StringBuilder csv = new StringBuilder("date,sales\n");
    for (int t = 0; t < 24; t++) {
      csv.append(LocalDate.of(2020, 1, 1).plus(spacing.multipliedBy(t)) + "," + seasonal(t) + "\n");
    }
    return Series.read(Files.writeString(folder.resolve("s.csv"), csv), CsvOptions.defaults());
  }

  @Test
  void aSeasonIsNotAppliedToRowsOfAnotherSpacing(@TempDir Path folder) throws IOException {
    List<Series> quarters = dated(folder, Period.ofMonths(3));
    Windowing windowing = Windowing.of(quarters, 2);
    Model model =
        Forecaster.newFit(RecurrentStack.gru(2), windowing, quarters, Forecaster.FIT).model();
    assertThat(Forecaster.of(model).forecast(quarters.get(0)).shape()).containsExactly(2, 1);
    List<Series> days = dated(folder, Period.ofDays(1));
    assertThatThrownBy(() -> Forecaster.of(model).forecast(days.get(0)))
        .hasMessageContaining("a row every day, expected one every 91 days");
    assertThatThrownBy(() -> Datasets.of(model).windows(days, windowing))
        .hasMessageContaining("a row every day");
  }

  @Test
  void learnsATrendAndASeasonInTheDatasOwnUnits() {
    List<Series> history = List.of(series(48, ForecasterTest::seasonal));
    Fit fit =
        Forecaster.newFit(
            RecurrentStack.gru(4),
            new Windowing(SALES, 8, 3),
            history,
            Forecaster.FIT.withEpochs(15));
    Forecaster forecaster =
        Forecaster.of(ModelFiles.read(ModelFiles.toBytes(fit.run(epoch -> {}))));
    assertThat(forecaster.forecast(history.get(0)).toDoubleArray())
        .containsExactly(new double[] {seasonal(48), seasonal(49), seasonal(50)}, within(40.0));

    Backtest backtest = forecaster.backtest(history);
    assertThat(backtest.season()).isEqualTo(4);
    Score score = backtest.scores(4).get(0);
    assertThat(score.seasonal()).isEqualTo(160);
    assertThat(score.model()).isLessThan(40);
    assertThat(backtest.leadsClearly("sales", 4)).isTrue();

    // Row 46 is forecast from row 45's 7100; the third step lies beyond the series.
    List<Integer> samples = fit.testSamples();
    assertThat(
            forecaster
                .backtest(history, List.of(samples.get(samples.size() - 2)))
                .scores(4)
                .get(0)
                .lastValue())
        .isEqualTo((340 + 680) / 2.0);
  }

  @Test
  void aModelWorksInAnyUnitsAndOnConstantColumns() {
    Forecaster forecaster =
        Forecaster.of(Forecaster.newModel(RecurrentStack.sru(4), new Windowing(SALES, 5, 1), 1));
    double plain = forecaster.forecast(series(5, Math::sin)).toDoubleArray()[0];
    assertThat(forecaster.forecast(series(5, t -> 3e6 + 1e6 * Math.sin(t))).toDoubleArray()[0])
        .isCloseTo(3e6 + 1e6 * plain, within(100.0));
    assertThat(forecaster.forecast(series(5, t -> 0)).toDoubleArray()[0]).isZero();
    assertThat(forecaster.forecast(series(5, t -> 0.3)).toDoubleArray()[0])
        .isCloseTo(0.3, within(1e-5));
    assertThatThrownBy(() -> forecaster.forecast(series(5, t -> 8e37 * t)))
        .hasMessageContaining("not finite");
    assertThatThrownBy(() -> forecaster.forecast(series(4, t -> t)))
        .hasMessageContaining("has 4 rows");
  }

  private static Fit fit(List<Series> series, int horizon, int epochs) {
    return Forecaster.newFit(
        RecurrentStack.gru(4),
        Windowing.of(series, horizon),
        series,
        Forecaster.FIT.withEpochs(epochs));
  }

  private static double[] next(Series series, int horizon, int epochs) {
    Model model = fit(List.of(series), horizon, epochs).run(epoch -> {});
    return Forecaster.of(model).forecast(series).toDoubleArray();
  }

  private static double[] walk(int seed, int rows) {
    Random steps = new Random(seed);
    return DoubleStream.iterate(100, value -> value + steps.nextGaussian()).limit(rows).toArray();
  }

  @Test
  void theWindowFollowsTheSeason() {
    Random noise = new Random(0);
    Series solar =
        series(700, t -> Math.max(0, Math.sin(2 * Math.PI * t / 48)) * (100 + noise.nextInt(5)));
    assertThat(Windowing.of(List.of(solar), 4))
        .isEqualTo(new Windowing(SALES, SALES, 6 * 48, 4, "", 48));
    for (int seed = 0; seed < 10; seed++) {
      double[] walk = walk(seed, 300);
      assertThat(Windowing.of(List.of(series(300, t -> walk[t])), 4))
          .isEqualTo(new Windowing(SALES, SALES, 40, 4, "", 1));
    }
  }

  @Test
  void aSeasonThatGrowsWithTheLevelGoesOnGrowing() {
    IntToDoubleFunction sales = t -> (100 + 10 * t) * (t % 4 == 3 ? 1.5 : 1);
    assertThat(next(series(60, sales), 4, 60))
        .containsExactly(IntStream.range(60, 64).mapToDouble(sales).toArray(), within(8.0));
  }

  @Test
  void onlyAColumnThatHasBeenNegativeIsForecastNegative() {
    assertThat(next(series(60, t -> 600 - 10 * t), 4, 30))
        .containsExactly(new double[] {0, 0, 0, 0}, within(2.0));
    assertThat(next(series(60, t -> t == 0 ? -1 : 600 - 10 * t), 4, 30)[3])
        .isCloseTo(-30, within(10.0));
  }

  @Test
  void theTestRowsChooseNothing() {
    double[] walk = walk(1, 200);
    List<Series> series = List.of(series(200, t -> walk[t]));
    Fit fit = fit(series, 3, 6);
    Model model = fit.run(epoch -> {});
    int first = Forecaster.of(model).backtest(series, fit.testSamples()).predictions().get(0).row();

    // The same rows in reverse keep the series' mean and deviation, which scale the loss.
    Fit other = fit(List.of(series(200, t -> t <= first ? walk[t] : walk[200 + first - t])), 3, 6);
    Model otherModel = other.run(epoch -> {});
    for (int epoch = 0; epoch < 6; epoch++) {
      assertThat(other.history().get(epoch).validation())
          .isCloseTo(fit.history().get(epoch).validation(), withinPercentage(2));
    }
    double[] tested = Forecaster.of(fit.testModel()).forecast(series.get(0)).toDoubleArray();
    assertThat(Forecaster.of(other.testModel()).forecast(series.get(0)).toDoubleArray())
        .containsExactly(tested, within(0.002));
    assertThat(Forecaster.of(otherModel).forecast(series.get(0)).toDoubleArray()[2])
        .isNotCloseTo(
            Forecaster.of(model).forecast(series.get(0)).toDoubleArray()[2], within(0.002));
  }

  @Test
  void aLeadOnARandomWalkIsTakenForChance() {
    for (int seed = 0; seed < 5; seed++) {
      double[] walk = walk(seed, 150);
      List<Series> series = List.of(series(150, t -> walk[t]));
      Fit fit = fit(series, 3, 10);
      fit.run(epoch -> {});
      Backtest test = Forecaster.of(fit.testModel()).backtest(series, fit.testSamples());
      assertThat(test.leadsClearly("sales", 1)).as("seed %d", seed).isFalse();
    }
  }

  @Test
  void aSeriesShorterThanTheWindowTakesPart() {
    Series longer = series(48, ForecasterTest::seasonal);
    List<Series> series = List.of(longer, series(12, t -> 2 * seasonal(t)));
    Fit fit = fit(series, 3, 2);
    Forecaster forecaster = Forecaster.of(fit.run(epoch -> {}));
    assertThat(forecaster.windowing().window()).isEqualTo(32);
    assertThat(forecaster.backtest(series, fit.split().training()).predictions())
        .anyMatch(prediction -> prediction.series().rows() == 12);
  }

  @Test
  void aSeriesThatIsTooShortIsToldWhatWouldFit() {
    List<Series> series = List.of(series(30, ForecasterTest::seasonal));
    assertThatThrownBy(
            () ->
                Forecaster.newFit(
                    RecurrentStack.gru(2), new Windowing(SALES, 24, 12), series, Forecaster.FIT))
        .hasMessageContainingAll("has 30 rows", "Windowing.window(18) and Windowing.horizon(12)");
    Forecaster.newFit(
            RecurrentStack.gru(2),
            new Windowing(SALES, 18, 12),
            series,
            Forecaster.FIT.withEpochs(1))
        .run(epoch -> {});
  }

  @Test
  void aMetricSkipsTheStepsBeyondASeries() {
    List<Series> series = List.of(series(48, t -> 7));
    Fit fit = fit(series, 3, 1);
    assertThat(
            Metric.MEAN_ABSOLUTE_ERROR.over(
                fit.heldOutBatches(), inputs -> fit.trainer().predict(inputs).get("output")))
        .isCloseTo(0, within(1e-3));
  }

  @ParameterizedTest
  @EnumSource(SequenceLayout.class)
  void aModelWithAnOutputAtEveryStepForecastsWithItsLastOnes(SequenceLayout layout) {
    Model twoAhead =
        NetworkBuilder.features(1)
            .layout(layout)
            .linear(Tensor.of(new float[] {1}, 1, 1), Tensor.of(new float[] {2}, 1))
            .build();
    Forecaster forecaster =
        Forecaster.of(twoAhead, new Windowing(SALES, 3, 2), SessionOptions.defaults());
    Series counting = series(300, t -> t);
    assertThat(forecaster.forecast(counting).toDoubleArray()).containsExactly(300, 301);
    assertThat(forecaster.backtest(List.of(counting)).scores(1))
        .containsExactly(new Score("sales", 0, 1.5, 1.5));
  }

  @Test
  void theMetadataHoldsAnyNamesAndAVersion() {
    Windowing windowing = new Windowing(List.of("a,\"b\"", "é"), List.of("é"), 4, 2, "shop");
    Model model = Forecaster.newModel(RecurrentStack.rnn(2), windowing, 0);
    assertThat(model.metadata().properties())
        .isEqualTo(
            Map.of(
                "rondo.forecast.version", "1",
                "rondo.forecast.columns", "[\"a,\\\"b\\\"\",\"é\"]",
                "rondo.forecast.targets", "[\"é\"]",
                "rondo.forecast.window", "4",
                "rondo.forecast.horizon", "2",
                "rondo.forecast.series", "shop"));
    assertThat(Windowing.of(model)).contains(windowing);
    Windowing seasonal = new Windowing(SALES, SALES, 8, 2, "", 4);
    Model knowing = Forecaster.newModel(RecurrentStack.rnn(2), seasonal, 0);
    assertThat(knowing.metadata().properties()).containsEntry("rondo.forecast.season", "4");
    assertThat(Windowing.of(knowing)).contains(seasonal);
    Model later =
        model.withMetadata(new Metadata("", "", "", Map.of("rondo.forecast.version", "2")));
    assertThatThrownBy(() -> Windowing.of(later)).hasMessageContaining("a later release");
  }
}

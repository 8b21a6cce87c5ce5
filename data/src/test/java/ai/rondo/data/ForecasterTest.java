package ai.rondo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.SessionOptions;
import ai.rondo.data.Backtest.Score;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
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

    Backtest backtest = forecaster.backtest(history, fit.split().validation());
    assertThat(backtest.season()).isEqualTo(4);
    Score score = backtest.scores(4).get(0);
    assertThat(score.seasonal()).isEqualTo(160);
    assertThat(score.lastValue()).isCloseTo((2040 + 1200 + 1040 + 1560) / 12.0, within(1e-9));
    assertThat(score.model()).isLessThan(40);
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
    assertThatThrownBy(() -> forecaster.forecast(series(5, t -> 1e30 * t)))
        .hasMessageContaining("not finite");
    assertThatThrownBy(() -> forecaster.forecast(series(4, t -> t)))
        .hasMessageContaining("has 4 rows");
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
    Model later =
        model.withMetadata(new Metadata("", "", "", Map.of("rondo.forecast.version", "2")));
    assertThatThrownBy(() -> Windowing.of(later)).hasMessageContaining("a later release");
  }
}

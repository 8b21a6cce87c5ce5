package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.data.Backtest;
import ai.rondo.data.CsvOptions;
import ai.rondo.data.Fit;
import ai.rondo.data.Forecaster;
import ai.rondo.data.Series;
import ai.rondo.data.Windowing;
import ai.rondo.graph.Model;
import ai.rondo.models.RecurrentStack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of docs/forecasting.md. */
class ForecastingPageTest {
  @Test
  void forecastsNextYear(@TempDir Path folder) throws IOException {
    Random noise = new Random(1);
    List<Double> losses = new ArrayList<>();
    StringBuilder text = new StringBuilder("month,sales\n");
    for (int month = 0; month < 50; month++) {
      text.append(
          YearMonth.of(2020, 1).plusMonths(month)
              + ","
              + (1000 + 10 * month + noise.nextInt(5))
              + "\n");
    }
    Path csv = Files.writeString(folder.resolve("sales.csv"), text);

    List<Series> sales = Series.read(csv, CsvOptions.defaults());
    Windowing windowing = Windowing.of(sales, 12);
    Fit fit = Forecaster.newFit(RecurrentStack.lstm(32), windowing, sales, Forecaster.FIT);
    Model model = fit.run(epoch -> losses.add(epoch.validation()));
    double[] nextYear = Forecaster.of(model).forecast(sales.get(0)).toDoubleArray();
    Backtest test = Forecaster.of(fit.testModel()).backtest(sales, fit.testSamples());
    double error = test.scores(test.season()).get(0).model();

    assertThat(losses).hasSize(fit.keptEpoch() + 20);
    assertThat(error).isLessThan(5);
    assertThat(nextYear[11]).isCloseTo(1612, within(10.0));
  }
}

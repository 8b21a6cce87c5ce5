package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.cli.Commands.Result;
import ai.rondo.data.CsvOptions;
import ai.rondo.data.Forecaster;
import ai.rondo.data.Series;
import ai.rondo.data.Windowing;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.RecurrentStack;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code rondo train --new} and {@code rondo forecast}, on two shops written newest first. */
class ForecastVerbTest {
  @TempDir static Path folder;
  private static Result training;

  private static Result rondo(String line) {
    return Commands.run(folder, line);
  }

  @BeforeAll
  static void train() throws IOException {
    StringBuilder csv = new StringBuilder("Day,Shop,Sales,Staff\n");
    for (int day = 19; day >= 0; day--) {
      LocalDate date = LocalDate.of(2024, 3, 1).plusDays(day);
      csv.append(date + ",north,$" + (1000 + 100 * day) + "," + (day == 5 ? "NA" : "3") + "\n");
      csv.append(date + ",south,$" + (50 - day) + ",1\n");
    }
    Files.writeString(folder.resolve("s.csv"), csv);
    training =
        rondo(
            "train --new gru --hidden 4 --epochs 15 --csv @s.csv --series Shop --target-columns"
                + " Sales --window 4 --horizon 2 --output @m.onnx");
  }

  @Test
  void trainingReportsTheErrorBesideTheBaselines() {
    assertThat(training.err()).contains("lacks 1 of 20 values");
    assertThat(training.out())
        .containsPattern("column +model +last value +seasonal \\(7 rows\\)")
        .containsPattern("Sales +\\S+ +72.14 +353.5")
        .doesNotContain("beats the model", "chance");
  }

  @Test
  void theModelRemembersItsColumnsAndSeries() {
    Result result = rondo("forecast @m.onnx --csv @s.csv --plot @p.svg");
    assertThat(result.rows())
        .map(row -> row.subList(0, 2))
        .containsExactly(
            List.of("Day", "Shop"),
            List.of("2024-03-21", "north"),
            List.of("2024-03-22", "north"),
            List.of("2024-03-21", "south"),
            List.of("2024-03-22", "south"));
    assertThat(result.values()[1]).isCloseTo(3100, within(20.0));
    assertThat(result.values()[3]).isCloseTo(29, within(0.2));
    assertThat(folder.resolve("p.svg"))
        .content()
        .contains("north: Sales", "south: Sales", "forecast");
  }

  @Test
  void aBacktestCoversEveryWindowAndSaysWhenABaselineWins() throws IOException {
    Result result = rondo("forecast @m.onnx --csv @s.csv --backtest");
    assertThat(result.rows()).hasSize(1 + 2 * 15 * 2);
    assertThat(result.rows().get(0))
        .containsExactly("Day", "Shop", "ahead", "actual Sales", "Sales");
    assertThat(result.rows().get(2)).startsWith("2024-03-06", "north", "2", "1500");

    Files.writeString(folder.resolve("zigzag.csv"), "a,b\n" + "1,3\n9,3\n".repeat(5));
    Result zigzag = rondo("forecast @m.onnx --csv @zigzag.csv --columns a,b --backtest");
    assertThat(zigzag.rows().get(1)).startsWith("5", "1", "1");
    assertThat(zigzag.err()).contains("the seasonal baseline beats the model on \"a\"");

    Files.writeString(
        folder.resolve("hole.csv"), "Sales,Staff\n" + "1,3\n".repeat(4) + ",3\n2,3\n");
    assertThat(rondo("forecast @m.onnx --csv @hole.csv --backtest").rows())
        .map(row -> row.get(2))
        .containsExactly("actual Sales", "", "2");
  }

  @Test
  void stockOnnxruntimeGivesTheSameForecast() throws IOException {
    Files.writeString(folder.resolve("w.csv"), "a,b\n2600,3\n2700,3\n2800,3\n2900,3\n");
    assertThat(rondo("check @m.onnx --input input=@w.csv --columns a,b").out())
        .contains("agrees with onnxruntime");
  }

  @Test
  void runAndStreamGoByTheModelsColumns() throws IOException {
    Files.writeString(
        folder.resolve("swapped.csv"),
        "Day,Rain,staff,Sales\n2024-03-05,9,3,2900\n2024-03-04,2,3,2800\n2024-03-02,4,3,2600\n");
    Files.writeString(folder.resolve("plain.csv"), "Sales,Staff\n2600,3\n2600,3\n2800,3\n2900,3\n");
    List<List<String>> rows = rondo("forecast @m.onnx --csv @plain.csv").rows();
    String[] values = {rows.get(1).get(1), rows.get(2).get(1)};
    assertThat(rondo("run @m.onnx --input input=@swapped.csv").out()).contains(values);
    assertThat(rondo("stream @m.onnx --csv @swapped.csv --stateless").rows().get(1))
        .endsWith(values);
    for (String line : List.of("run @m.onnx --input input=@s.csv", "stream @m.onnx --csv @s.csv")) {
      assertThat(rondo(line).err()).contains("holds 2 series");
    }
  }

  @Test
  void aShortSeriesGetsItsForecastToo() throws IOException {
    Files.writeString(
        folder.resolve("more.csv"),
        Files.readString(folder.resolve("s.csv")).replace("Shop", "SHOP")
            + "2024-03-20,new,$80,1\n");
    Result result = rondo("forecast @m.onnx --csv @more.csv");
    assertThat(result.rows().get(6)).startsWith("2024-03-22", "new");
    assertThat(result.values()[1]).isCloseTo(3100, within(20.0));
    assertThat(result.values()[5]).isCloseTo(80, within(0.1));
    assertThat(result.err()).contains("1 of 3 series are shorter than the window");
  }

  @Test
  void namesStayText() throws IOException {
    String persian = "می\u200cرود";
    Files.writeString(
        folder.resolve("names.csv"),
        Files.readString(folder.resolve("s.csv"))
            .replace("north", persian)
            .replace("south", "=1+1")
            .replace("Day", "@day"));
    String line = "forecast @m.onnx --csv @names.csv --plot @names.svg";
    Result result = rondo(line);
    assertThat(result.rows())
        .map(row -> row.get(1))
        .containsExactly("Shop", persian, persian, "'=1+1", "'=1+1");
    assertThat(result.out()).startsWith("'@day,");
    assertThat(folder.resolve("names.svg"))
        .content(StandardCharsets.UTF_8)
        .contains(persian + ": Sales");
    assertThat(Commands.run(folder, line, /* watched= */ true).out()).contains("می\\u200cرود");

    List<Series> again =
        Series.read(
            Files.writeString(folder.resolve("again.csv"), result.out()),
            CsvOptions.defaults().withSeriesColumn("Shop"));
    assertThat(again).map(Series::name).containsExactly(persian, "=1+1");
    assertThat(again.get(0).dateColumn()).contains("@day");
  }

  @Test
  void anAbsentPeakDoesNotMoveAndJavaGivesTheSameModel() throws IOException {
    int[] week = {100, 100, 100, 110, 150, 300, 20};
    StringBuilder csv = new StringBuilder("date,holiday,sold\n");
    for (int day = 0; day < 70; day++) {
      csv.append(
          day == 68
              ? ""
              : LocalDate.of(2024, 1, 1).plusDays(day)
                  + ","
                  + day / 60
                  + ","
                  + (week[day % 7] + day * day % 5)
                  + "\n");
    }
    Path file = Files.writeString(folder.resolve("week.csv"), csv);
    rondo("train --new lstm --csv @week.csv --horizon 7 --epochs 5 --output @week.onnx");
    Result result = rondo("forecast @week.onnx --csv @week.csv");
    assertThat(result.rows().get(0)).containsExactly("date", "sold");
    assertThat(result.rows().get(6)).startsWith("2024-03-16");
    assertThat(result.values())
        .containsExactly(new double[] {102, 102, 102, 112, 152, 302, 22}, within(8.0));

    List<Series> series = Series.read(file, CsvOptions.defaults());
    Model model =
        Forecaster.newFit(
                RecurrentStack.lstm(32),
                Windowing.of(series, 7),
                series,
                Forecaster.FIT.withEpochs(5))
            .run(epoch -> {});
    assertThat(folder.resolve("week.onnx")).hasBinaryContent(ModelFiles.toBytes(model));
  }

  @Test
  void aResumedRunGivesTheSameModel() {
    String line = "train --new gru --hidden 2 --csv @s.csv --series Shop --horizon 2 --epochs ";
    rondo(line + "4 --output @whole.onnx");
    rondo(line + "2 --output @half.onnx --checkpoint @half.checkpoint");
    Result resumed = rondo(line + "4 --output @rest.onnx --checkpoint @half.checkpoint --resume");
    assertThat(resumed.out()).contains("epoch 3/4").doesNotContain("epoch 2/4");
    assertThat(folder.resolve("rest.onnx")).hasSameBinaryContentAs(folder.resolve("whole.onnx"));
  }

  /**
   * Release 0.2.0 wrote the files after two epochs, and gave these forecasts after two and four.
   */
  @Test
  void aReleasedModelAndItsCheckpointGiveTheReleasesForecasts() throws IOException {
    for (String name : List.of("sales.csv", "sales.onnx", "new.checkpoint")) {
      Files.copy(Path.of("src/test/resources/forecast-0.2.0", name), folder.resolve(name));
    }
    assertThat(rondo("forecast @sales.onnx --csv @sales.csv").values())
        .containsExactly(new double[] {238.93835, 244.39793}, within(1e-3));
    Result resumed =
        rondo(
            "train --new gru --hidden 2 --csv @sales.csv --horizon 2 --epochs 4 --checkpoint"
                + " @new.checkpoint --resume --output @four.onnx");
    assertThat(resumed.validationLosses()).hasSize(2);
    assertThat(rondo("forecast @four.onnx --csv @sales.csv").values())
        .containsExactly(new double[] {228.90503, 241.07396}, within(1e-2));
  }

  @Test
  void mistakesAreNamedAndNothingIsWritten() {
    Map.of(
            "train --new lstm --csv @s.csv --output @no.onnx", "--series Shop",
            "train --new cnn --csv @s.csv --series Shop --output @no.onnx", "one of lstm, gru",
            "train --new gru @m.onnx --csv @s.csv --output @no.onnx", "unexpected argument",
            "train @m.onnx --hidden 4 --csv @s.csv --output @no.onnx", "--hidden needs --new",
            "forecast @m.onnx --csv @s.csv --horizon 5", "the model was made for 2",
            "forecast @m.onnx --csv @s.csv --missing refuse", "found \"NA\"",
            "forecast @m.onnx --csv @s.csv --columns Sales", "one for each of the model's",
            "forecast @m.onnx --csv @s.csv --plot @s.csv", "a file of its own")
        .forEach(
            (line, message) -> {
              Result result = rondo(line);
              assertThat(result.code()).as(line).isEqualTo(2);
              assertThat(result.err()).contains(message);
              assertThat(result.out()).isEmpty();
            });
    assertThat(folder.resolve("no.onnx")).doesNotExist();
  }
}

package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.cli.Commands.Result;
import java.io.IOException;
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
        .containsPattern("Sales +\\S+ +51.0 +238.0")
        .doesNotContain("beats the model");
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
  }

  @Test
  void stockOnnxruntimeGivesTheSameForecast() throws IOException {
    Files.writeString(folder.resolve("w.csv"), "a,b\n2600,3\n2700,3\n2800,3\n2900,3\n");
    assertThat(rondo("check @m.onnx --input input=@w.csv").out())
        .contains("agrees with onnxruntime");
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

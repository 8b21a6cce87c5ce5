package ai.rondo.internal.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTableTest {
  private static final Tensor CLEAN = Tensor.of(new double[] {1.5, -2, 1234.25, 4}, 2, 2);

  private final List<String> notes = new ArrayList<>();

  private CsvTable parse(String text, CsvOptions options) {
    return CsvTable.parse(text.getBytes(StandardCharsets.UTF_8), options, notes::add);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1.5,-2\n1234.25,4",
        "a,b\r\n1.5,-2\r\n1234.25,4\r\n",
        "a,b\r1.5,-2\r1234.25,4\r",
        "\ufeffa;b\n1,5;-2\n1.234,25;4\n",
        "sep=;\na;b\n1,5;\u22122\n1\u00a0234,25;4\n",
        "Readings, 2024,,\n,,\na,b,\n\n1.5,-2,\n,,\n\"1,234.25\",4,\n\nSource: the roof\n",
        "a\tb\n1.5\t-2\n1234.25\t4\n",
        "# a b\n1.5e+00  -2\n1.23425e3 4\n",
        "date,a,site,b\n2024-01-01,1.5,\"north; roof\",-2\n2024-01-02,1234.25,\"x;y\",4\n",
        "01.02.2024;1,5;-2\n02.02.2024;1234,25;4\n",
        "timestamp,a,b\n1700000000,1.5,-2\n1700000060,1234.25,4\n",
        ",a,b\n0,1.5,-2\n1,1234.25,4\n",
        "\"a\", \"b\"\n \"1.5\" , \"-2\"\n1234.25 , 4\n"
      })
  void everydaySpellingsGiveTheCleanResult(String text) {
    assertThat(parse(text, CsvOptions.DETECT).values()).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-16BE", "x-UTF-16LE-BOM", "windows-1252"})
  void encodingsAreRecognised(String charset) {
    CsvTable table =
        CsvTable.parse(
            "é\tb\n1.5\t-2\n1234.25\t4\n".getBytes(Charset.forName(charset)),
            CsvOptions.DETECT,
            notes::add);
    assertThat(table).isEqualTo(new CsvTable(List.of("é", "b"), CLEAN));
  }

  @Test
  void faultsNameTheRowAndColumn() {
    Map.ofEntries(
            Map.entry("a,b\n\n1,2\n3,\n", "row 4, column 2 (\"b\"): the cell is empty"),
            Map.entry("a\n1\n\"\"\n2\n", "row 3, column 1 (\"a\"): the cell is empty"),
            Map.entry("a\nn/a\n2\n", "row 2, column 1 (\"a\"): found \"n/a\""),
            Map.entry("a\nabout 0.5\n2\n", "row 2, column 1 (\"a\"): found \"about 0.5\""),
            Map.entry("a,b\n1,5%\n2,6%\n", "row 2, column 2 (\"b\"): found \"5%\""),
            Map.entry("1,2\n3,4\n5,6,7\n", "row 3, column 3: the row has 3 cells"),
            Map.entry(
                "a;b\n1.234;2\n",
                "row 2, column 1 (\"a\"): \"1.234\" may be a fraction or thousands"),
            Map.entry(
                "a;b\n1,5;2.5\n",
                "row 2, column 2 (\"b\"): found \"2.5\", expected a number with a decimal comma"),
            Map.entry("a\n1,5\n2,25\n", "\"1,5\" may be one number or two"),
            Map.entry("0,1\n0.5,2\n", "may be a header or data"),
            Map.entry("x,1\nTotal,1\n", "row 2, column 1: \"Total\" looks like a summary"),
            Map.entry("1e999\n", "is too large"),
            Map.entry("a,b\n1,\"2\n", "is not valid CSV"),
            Map.entry("a,b\n", "has no rows of numbers"))
        .forEach(
            (text, message) ->
                assertThatThrownBy(() -> parse(text, CsvOptions.DETECT), "%s", text)
                    .isInstanceOf(InvalidDataException.class)
                    .hasMessageContaining(message));
  }

  @Test
  void optionsSettleWhatIsAmbiguous() {
    CsvOptions comma =
        new CsvOptions(
            List.of(), Optional.empty(), Optional.of(DecimalMark.COMMA), Optional.empty());
    assertThat(parse("a\n1,5\n2,25\n", comma).values().toDoubleArray()).containsExactly(1.5, 2.25);
    assertThat(parse("a;b\n1.234;2\n", comma).values().toDoubleArray()).containsExactly(1234, 2);
    CsvOptions header =
        new CsvOptions(List.of(), Optional.empty(), Optional.empty(), Optional.of(true));
    assertThat(parse("0,1\n0.5,2\n", header).values().toDoubleArray()).containsExactly(0.5, 2);
  }

  @Test
  void columnsAreChosenByNameOrNumber() {
    String text = "a,B,c\n1,9007199254740993,oops\n";
    assertThat(parse(text, CsvOptions.DETECT.withColumns(List.of("b", "1"))).values().toLongArray())
        .containsExactly(9007199254740993L, 1);
    assertThatThrownBy(() -> parse(text, CsvOptions.DETECT.withColumns(List.of("d"))))
        .hasMessageContaining("\"a\", \"B\", \"c\"");
  }

  @Test
  void whatIsLeftOutIsNoted() {
    parse("My title\ndate,a\n2024-01-01,1\n", CsvOptions.DETECT);
    assertThat(String.join("\n", notes)).contains("above row 2", "column \"date\" is left out");
  }
}

package ai.rondo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
  private static final Tensor CLEAN = Tensor.of(new double[] {1.5, -2, 1234.25, 4}, 2, 2);

  private final List<String> notes = new ArrayList<>();

  @TempDir Path folder;

  private Table parse(String text, CsvOptions options) {
    return parse(text.getBytes(StandardCharsets.UTF_8), options);
  }

  private Table parse(byte[] bytes, CsvOptions options) {
    try {
      return Table.read(Files.write(folder.resolve("t.csv"), bytes), options.withNotes(notes::add));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
        "# note, \"from the lab\n1.5,-2\n# end, 5\"\n1234.25,4\n",
        "a,b\n$1.5,-$2\n\"$1,234.25\",$4\n",
        "a;b\n1,5 €;(2)\n1.234,25 €;4\n",
        "a,b\n[kg],-\n1.5,-2\n1234.25,4\n",
        "Date,a,b\n,-,-\n2024-01-01,1.5,-2\n2024-01-02,1234.25,4\n",
        "25%,50%\n1.5,-2\n1234.25,4\n",
        ",a,b\n0,1.5,-2\n1,1234.25,4\n",
        "\"a\", \"b\"\n \"1.5\" , \"-2\"\n1234.25 , 4\n"
      })
  void everydaySpellingsGiveTheCleanResult(String text) {
    assertThat(parse(text, CsvOptions.defaults()).values()).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-16BE", "x-UTF-16LE-BOM", "windows-1252"})
  void encodingsAreRecognised(String charset) {
    String text = "Größe\tTemp °C\r\n1.5\t-2\r\n1\u00a0234.25\t4\r\n";
    Table table = parse(text.getBytes(Charset.forName(charset)), CsvOptions.defaults());
    assertThat(table.columns()).containsExactly("Größe", "Temp °C");
    assertThat(table.values()).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "windows-1252"})
  void aLoneSignAtTheEndOfALongFileIsDecoded(String charset) {
    byte[] bytes = ("a\n" + "1\n".repeat(9000) + "7€").getBytes(Charset.forName(charset));
    assertThat(parse(bytes, CsvOptions.defaults()).values().toLongArray()).endsWith(1, 7);
  }

  @Test
  void percentagesAreFractions() {
    assertThat(parse("a,b\n4%,1\n0,2\n12.3 %,3\n", CsvOptions.defaults()).values().toDoubleArray())
        .containsExactly(0.04, 1, 0, 2, 0.123, 3);
    assertThat(notes).anyMatch(note -> note.contains("\"a\" is read as fractions"));
  }

  @Test
  void aRowOfUnitsLeavesTheNames() {
    assertThat(parse("Temp,Wind\n°C,m/s\n1,2\n", CsvOptions.defaults()).columns())
        .containsExactly("Temp", "Wind");
    assertThat(parse("Report,Roof\nx,y\n1,2\n", CsvOptions.defaults()).columns())
        .containsExactly("x", "y");
  }

  @Test
  void missingValuesAreFilledOrDropped() {
    String text = "a,b\nNA,1\n2,\n3,5\n?,6\n";
    assertThat(
            parse(text, CsvOptions.defaults().withMissing(Missing.FILL)).values().toDoubleArray())
        .containsExactly(2, 1, 2, 1, 3, 5, 3, 6);
    assertThat(
            parse(text, CsvOptions.defaults().withMissing(Missing.DROP)).values().toDoubleArray())
        .containsExactly(3, 5);
    assertThat(String.join("\n", notes)).contains("lacks 2 of 4 values", "3 of 4 rows");
  }

  @Test
  void rowsThatAStrayQuoteSwallowsAreRefused() {
    assertThatThrownBy(() -> parse("a,b\n1,\"x\n2,y\n3,z\"\n4,w\n", CsvOptions.defaults()))
        .hasMessageContaining("row 2")
        .hasMessageContaining("a quote runs on");
    assertThat(
            parse("a,b\n1,\"see page\n12\"\n4,w\n", CsvOptions.defaults()).values().toDoubleArray())
        .containsExactly(1, 4);
  }

  @Test
  void faultsNameTheRowAndColumn() {
    Map.ofEntries(
            Map.entry("a,b\n\n1,2\n3,\n", "row 4, column 2 (\"b\"): the cell is empty"),
            Map.entry("a\n1\n\"\"\n2\n", "row 3, column 1 (\"a\"): the cell is empty"),
            Map.entry("a\nn/a\n2\n", "row 2, column 1 (\"a\"): found \"n/a\""),
            Map.entry("a\nabout 0.5\n2\n", "row 2, column 1 (\"a\"): found \"about 0.5\""),
            Map.entry(
                "a,b\n1,5%\n2,6\n", "row 3, column 2 (\"b\"): found \"6\", expected a number in %"),
            Map.entry("a,b\n1,$5\n2,€6\n", "expected a number in $"),
            Map.entry("a\tb\n1.5\t\n\t2.5\n", "row 2, column 2 (\"b\"): the cell is empty"),
            Map.entry("PK\3\4", "is a workbook"),
            Map.entry("1\n2\0\0\0\0003\n", "holds binary data"),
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
                assertThatThrownBy(() -> parse(text, CsvOptions.defaults()).values(), "%s", text)
                    .isInstanceOf(InvalidDataException.class)
                    .hasMessageContaining(message));
  }

  @Test
  void optionsSettleWhatIsAmbiguous() {
    CsvOptions comma = CsvOptions.defaults().withDecimalMark(',');
    assertThat(parse("a\n1,5\n2,25\n", comma).values().toDoubleArray()).containsExactly(1.5, 2.25);
    assertThat(parse("a;b\n1.234;2\n", comma).values().toDoubleArray()).containsExactly(1234, 2);
    CsvOptions header = CsvOptions.defaults().withHeader(true);
    assertThat(parse("0,1\n0.5,2\n", header).values().toDoubleArray()).containsExactly(0.5, 2);
  }

  @Test
  void columnsAreChosenByNameOrNumber() {
    String text = "a,B,c\n1,9007199254740993,oops\n";
    assertThat(
            parse(text, CsvOptions.defaults().withColumns(List.of("b", "1")))
                .values()
                .toLongArray())
        .containsExactly(9007199254740993L, 1);
    assertThatThrownBy(() -> parse(text, CsvOptions.defaults().withColumns(List.of("d"))))
        .hasMessageContaining("\"a\", \"B\", \"c\"");
  }

  @Test
  void whatIsLeftOutIsNoted() {
    parse("My title\ndate,a\n2024-01-01,1\n", CsvOptions.defaults()).values();
    assertThat(String.join("\n", notes)).contains("above row 2", "column \"date\" is left out");
  }
}

package ai.rondo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeriesTest {
  private final List<String> notes = new ArrayList<>();

  @TempDir Path folder;

  private List<Series> read(String text, CsvOptions options) throws IOException {
    return Series.read(
        Files.writeString(folder.resolve("s.csv"), text), options.withNotes(notes::add));
  }

  private Series read(String text) throws IOException {
    return read(text, CsvOptions.defaults()).get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2024-02-27 | 2024-02-28 | 2024-02-29 | 2024-03-01
          2024/2/27 | 2024/2/28 | 2024/2/29 | 2024-03-01
          20240227 | 20240228 | 20240229 | 2024-03-01
          45349 | 45350 | 45351 | 2024-03-01
          27/02/2024 | 28/02/2024 | 29/02/2024 | 2024-03-01
          2/27/24 | 2/28/24 | 2/29/24 | 2024-03-01
          01.03.2024 | 02.03.2024 | 03.03.2024 | 2024-03-04
          01/11/2023 | 01/12/2023 | 01/01/2024 | 2024-02-01
          Feb 27, 2024 | Feb 28, 2024 | Feb 29, 2024 | 2024-03-01
          27-FEB-24 | 28-FEB-24 | 29-FEB-24 | 2024-03-01
          2023-10 | 2023-11 | 2023-12 | 2024-01
          October 2023 | November 2023 | December 2023 | 2024-01
          Nov-99 | Dec-99 | Jan-00 | 2000-02
          2023Q2 | 2023Q3 | 2023Q4 | 2024-Q1
          1999 | 2000 | 2001 | 2002
          2023-12-31 | 2024-01-31 | 2024-02-29 | 2024-03-31
          2024-03-01 | 2024-03-04 | 2024-03-05 | 2024-03-06
          2024-03-01 | 2024-03-08 | 2024-03-15 | 2024-03-22
          3/13/2024 11:30 PM | 3/14/2024 12:00 AM | 3/14/2024 12:30 AM | 2024-03-14 01:00:00
          2024-03-31T01:00+01:00 | 2024-03-31T03:00+02:00 | 2024-03-31T04:00+02:00 | 2024-03-31 05:00:00+02:00
          2024-03-09 00:00:00-05:00 | 2024-03-10 00:00:00-05:00 | 2024-03-11 00:00:00-04:00 | 2024-03-12
          1700000000 | 1700000060 | 1700000120 | 2023-11-14 22:16:20Z
          """)
  void datesOrderTheRowsAndGoOn(String first, String second, String third, String next)
      throws IOException {
    Series series = read("Date;v\n" + third + ";3\n" + first + ";1\n" + second + ";2\n");
    assertThat(series.values().toLongArray()).containsExactly(1, 2, 3);
    assertThat(series.label(3)).isEqualTo(next);
    assertThat(notes)
        .anyMatch(note -> note.contains("oldest first"))
        .noneMatch(note -> note.contains("gap"));
  }

  @Test
  void aDateMayBeSpreadOverColumns() throws IOException {
    Series parts = read("No,year,month,day,hour,v\n1,2010,1,31,22,5\n2,2010,1,31,23,7\n");
    assertThat(parts.columns()).containsExactly("v");
    assertThat(parts.label(2)).isEqualTo("2010-02-01 00:00:00");
    assertThat(read("Date,Time,v\n2024-03-01,10:15,2\n2024-03-01,10:00,1\n").label(2))
        .isEqualTo("2024-03-01 10:30:00");
  }

  @Test
  void datesThatCanBeReadInTwoWaysNeedAWord() throws IOException {
    String text = "Date,v\n01/02/2024,1\n02/02/2024,2\n03/02/2024,3\n";
    assertThatThrownBy(read(text)::requireSoundDates)
        .hasMessageContaining(
            "\"01/02/2024\" may be 2024-02-01 or 2024-01-02", "--dates day-first");
    assertThat(read(text, CsvOptions.defaults().withDayFirst(true)).get(0).label(3))
        .isEqualTo("2024-02-04");
    assertThat(read(text, CsvOptions.defaults().withDayFirst(false)).get(0).label(3))
        .isEqualTo("2024-04-02");
  }

  @Test
  void anUnreadableDateKeepsTheFilesOrderAndIsNamed() throws IOException {
    Series series = read("Date,v\n2024-02-28,1\n2024-02-30,2\n2024-02-27,3\n");
    assertThat(series.values().toLongArray()).containsExactly(1, 2, 3);
    assertThat(notes).singleElement().asString().contains("row 3", "2024-02-30", "file's order");
  }

  @Test
  void gapsAndRepeatsAreReported() throws IOException {
    read("Date,v\n2024-03-01,1\n2024-03-02,2\n2024-03-02,2\n2024-03-03,3\n2024-03-09,4\n")
        .requireSoundDates();
    assertThat(String.join("\n", notes))
        .contains("a gap from 2024-03-03 to 2024-03-09", "repeated: 2024-03-02 in row 4");
  }

  @Test
  void aColumnSeparatesSeriesAndEachIsFilledFromItsOwnPast() throws IOException {
    String text =
        "Date,Shop,v\n2024-03-02,7,NA\n2024-03-02,8,20\n2024-03-01,7,1\n2024-03-01,8,10\n";
    CsvOptions filling = CsvOptions.defaults().withMissing(Missing.FILL);
    assertThatThrownBy(read(text, filling).get(0)::requireSoundDates)
        .hasMessageContaining("--series Shop");
    List<Series> shops = read(text, filling.withSeriesColumn("Shop"));
    assertThat(shops).map(Series::name).containsExactly("7", "8");
    assertThat(shops.get(0).values().toDoubleArray()).containsExactly(1, 1);
    assertThat(shops.get(1).values().toDoubleArray()).containsExactly(10, 20);
  }

  @Test
  void aDroppedRowTakesItsDateAlong() throws IOException {
    Series series =
        read(
                "Date,v\n2024-03-01,1\n2024-03-02,2\n2024-03-03,\n",
                CsvOptions.defaults().withMissing(Missing.DROP))
            .get(0);
    assertThat(series.label(series.rows())).isEqualTo("2024-03-03");
  }
}

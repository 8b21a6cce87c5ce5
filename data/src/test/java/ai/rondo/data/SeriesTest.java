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
          2024022921 | 2024022922 | 2024022923 | 2024-03-01 00:00
          202402292330 | 202402292340 | 202402292350 | 2024-03-01 00:00
          45349,25 | 45349,5 | 45349,75 | 2024-02-28 00:00
          2020-W51 | 2020-W52 | 2020-W53 | 2021-W01
          2024W50 | 2024W51 | 2024W52 | 2025-W01
          202450 | 202451 | 202452 | 2025-W01
          202310 | 202311 | 202312 | 2024-01
          23.12.30 | 23.12.31 | 24.01.01 | 2024-01-02
          2023-12-30 | 2024-01-30 | 2024-02-29 | 2024-03-30
          2024-01-31 | 2024-02-29 | 2024-03-29 | 2024-04-30
          2024-01-01 | 2024-02-05 | 2024-03-04 | 2024-04-01
          2023-10 | 2023-11 | 2023-12 | 2024-01
          October 2023 | November 2023 | December 2023 | 2024-01
          Nov-99 | Dec-99 | Jan-00 | 2000-02
          2023Q2 | 2023Q3 | 2023Q4 | 2024-Q1
          1999 | 2000 | 2001 | 2002
          2023-12-31 | 2024-01-31 | 2024-02-29 | 2024-03-31
          2024-03-01 | 2024-03-04 | 2024-03-05 | 2024-03-06
          2024-03-01 | 2024-03-08 | 2024-03-15 | 2024-03-22
          3/13/2024 11:30 PM | 3/14/2024 12:00 AM | 3/14/2024 12:30 AM | 2024-03-14 01:00
          2024-03-31T01:00+01:00 | 2024-03-31T03:00+02:00 | 2024-03-31T04:00+02:00 | 2024-03-31T05:00+02:00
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
        .noneMatch(note -> note.contains("absent"));
  }

  @Test
  void aDateMayBeSpreadOverColumns() throws IOException {
    Series parts = read("No,year,month,day,hour,v\n1,2010,1,31,22,5\n2,2010,1,31,23,7\n");
    assertThat(parts.columns()).containsExactly("v");
    assertThat(parts.label(2)).isEqualTo("2010-02-01 00:00");
    assertThat(read("Date,Time,v\n2024-03-01,10:15,2\n2024-03-01,10:00,1\n").label(2))
        .isEqualTo("2024-03-01 10:30");
    assertThat(read("day,hr,v\n2024-03-01,22,5\n2024-03-01,23,7\n").label(2))
        .isEqualTo("2024-03-02 00:00");
    assertThat(read("year,quarter,v\n2023,Q3,5\n2023,Q4,7\n").label(2)).isEqualTo("2024-Q1");
    assertThat(read("Jahr,KW,v\n2020,52,5\n2020,53,7\n").label(2)).isEqualTo("2021-W01");
    assertThat(
            read("a,b,v\n2023,11,5\n2023,12,7\n", CsvOptions.defaults().withDateColumn("a,b"))
                .get(0)
                .label(2))
        .isEqualTo("2024-01");
  }

  @Test
  void datesThatCanBeReadInTwoWaysNeedAWord() throws IOException {
    String text = "Date,v\n01/02/2024,1\n02/02/2024,2\n03/02/2024,3\n";
    assertThatThrownBy(() -> read(text))
        .hasMessageContaining(
            "\"01/02/2024\" may be 2024-02-01 or 2024-01-02", "CsvOptions.withDayFirst(true)");
    assertThat(read(text, CsvOptions.defaults().withDayFirst(true)).get(0).label(3))
        .isEqualTo("2024-02-04");
    assertThat(read(text, CsvOptions.defaults().withDayFirst(false)).get(0).label(3))
        .isEqualTo("2024-04-02");

    String dotted = "Date,v\n24.01.02,1\n24.01.03,2\n24.01.04,3\n";
    assertThatThrownBy(() -> read(dotted)).hasMessageContaining("CsvOptions.withYearFirst");
    assertThat(read(dotted, CsvOptions.defaults().withYearFirst()).get(0).label(3))
        .isEqualTo("2024-01-05");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          20240227 | 20240228 | 20240229 | 2024-03-01
          45349 | 45350 | 45351 | 2024-03-01
          202310 | 202311 | 202312 | 2024-01
          1999 | 2000 | 2001 | 2002
          1700000000 | 1700000060 | 1700000120 | 2023-11-14 22:16:20Z
          """)
  void digitsAreDatesUnderAnyName(String first, String second, String third, String next)
      throws IOException {
    Series series = read("v,wann\n9," + third + "\n5," + second + "\n7," + first + "\n");
    assertThat(series.values().toLongArray()).containsExactly(7, 5, 9);
    assertThat(series.label(3)).isEqualTo(next);
  }

  @Test
  void measurementsThatLookLikeDatesStayNumbers() throws IOException {
    Series series =
        read("a;b;c;t\n45000;2001;1,012.25;3\n45100;2003;1,011.50;2\n45200;2002;1,010.75;4\n");
    assertThat(series.columns()).containsExactly("a", "b", "c", "t");
    assertThat(series.dateColumn()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "2024-02-28,2024-02-30,2024-02-27",
    "20240228,20240230,20240227",
    "2024022800,2024023000,2024022700"
  })
  void anUnreadableDateIsRefused(String first, String wrong, String third) {
    assertThatThrownBy(() -> read("wann,v\n" + first + ",1\n" + wrong + ",2\n" + third + ",3\n"))
        .hasMessageContainingAll("row 3", wrong, "CsvOptions.withoutDates");
  }

  @Test
  void aRepeatedRowCountsOnceAndTwoValuesForADateAreRefused() throws IOException {
    String text = "Date,v\n2024-03-01,1\n2024-03-02,2\n2024-03-03,3\n2024-03-02,";
    assertThat(read(text + "2\n").values().toLongArray()).containsExactly(1, 2, 3);
    assertThatThrownBy(() -> read(text + "4\n"))
        .hasMessageContaining("rows 3 and 5 have different values for 2024-03-02");
  }

  @Test
  void lastRowsWithoutATargetAreTheFuture() throws IOException {
    StringBuilder text = new StringBuilder("date,open,price,sold\n");
    for (int day = 10; day <= 22; day++) {
      text.append(
          "2024-03-"
              + day
              + ","
              + day % 2
              + ","
              + day * 1.5
              + ","
              + (day <= 20 ? 2 * day : "")
              + "\n");
    }
    Series series = read(text.toString());
    assertThat(series.columns()).containsExactly("open", "price", "sold");
    assertThat(series.targets()).containsExactly("price", "sold");
    assertThat(series.label(series.rows())).isEqualTo("2024-03-21");

    CsvOptions sold = CsvOptions.defaults().withTargets(List.of("sold"));
    assertThat(read(text.toString().replace("31.5,", "31.5,7"), sold).get(0).rows()).isEqualTo(12);
  }

  @Test
  void partsOfTheDateAreNoMeasurements() throws IOException {
    StringBuilder text = new StringBuilder("dteday,wt,shipped,yr,v\n");
    for (int day = 10; day < 30; day++) {
      text.append("2024-03-" + day + "," + day % 7 + ",202404" + day + ",0," + day * day + "\n");
    }
    Series series = read(text.toString());
    assertThat(series.columns()).containsExactly("v");
    assertThat(series.dateColumn()).contains("dteday");
  }

  @Test
  void seriesAreNeverJoinedInSilence() throws IOException {
    String text = "unique_id,ds,y\n7,1,10\n7,2,20\n8,2,40\n8,1,30\n";
    List<Series> both = read(text, CsvOptions.defaults());
    assertThat(both).map(Series::name).containsExactly("7", "8");
    assertThat(both.get(1).values().toLongArray()).containsExactly(30, 40);
    assertThat(both.get(1).label(2)).isEqualTo("3");

    String undated = "shop,y\na,1\na,2\nb,3\nb,4\n";
    assertThatThrownBy(() -> read(undated)).hasMessageContaining("withSeriesColumn(shop)");
    assertThat(read(undated, CsvOptions.defaults().withOneSeries()).get(0).rows()).isEqualTo(4);

    Table table = Table.read(folder.resolve("s.csv"), CsvOptions.defaults());
    List<String> y = List.of("y");
    assertThat(table.select(new Windowing(y, y, 2, 1, "SHOP")).series()).hasSize(2);
    assertThatThrownBy(table.select(new Windowing(y, y, 2, 1, "store"))::series)
        .hasMessageContaining("series column \"store\" is absent");
  }

  @Test
  void aColumnSeparatesSeriesAndEachIsFilledFromItsOwnPast() throws IOException {
    String text =
        """
        Date,Shop,v
        2024-03-02,7,NA
        2024-03-02,8,20
        2024-03-01,7,1
        2024-03-01,8,10
        2024-03-03,7,2
        """;
    CsvOptions filling = CsvOptions.defaults().withMissing(Missing.FILL);
    assertThatThrownBy(() -> read(text, filling))
        .hasMessageContaining("CsvOptions.withSeriesColumn(Shop)");
    List<Series> shops = read(text, filling.withSeriesColumn("Shop"));
    assertThat(shops).map(Series::name).containsExactly("7", "8");
    assertThat(shops.get(0).values().toDoubleArray()).containsExactly(1, 1, 2);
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

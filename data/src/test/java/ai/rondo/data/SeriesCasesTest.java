package ai.rondo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * The small files of the acceptance cases' {@code series}. It runs with {@code
 * -Drondo.cases=FOLDER}.
 */
@EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
class SeriesCasesTest {
  private static Table table(String name, CsvOptions options) {
    Path file = Path.of(System.getProperty("rondo.cases"), "series", name + ".csv");
    return Table.read(file, options.withNotes(note -> {}));
  }

  private static Table table(String name) {
    return table(name, CsvOptions.defaults());
  }

  private static float[] series(String name) {
    return table(name).onlySeries().values().toFloatArray();
  }

  @Test
  void readsAmountsAndPercentages() {
    assertThat(series("currency")).hasSize(24).startsWith(0.04f, 0.5f).endsWith(0.48f, 0.5f);
    assertThat(series("percent")).isEqualTo(series("currency"));
  }

  @Test
  void putsRowsOnTheirCalendar() {
    assertThat(series("newest_first")).hasSize(20).isSorted().isEqualTo(series("oldest_first"));
    assertThat(series("gap")).hasSize(29).containsSequence(0.15f, 0.15f, 0.75f).endsWith(0.87f);
  }

  @Test
  void aQuoteInACommentHidesNoRow() {
    assertThat(table("quote_comment").values().toDoubleArray())
        .containsExactly(1.5, 2.5, 3.5, 4.5, 5.5, 6.5);
  }

  @Test
  void anEmptyCellBetweenTabsIsMissing() {
    assertThatThrownBy(() -> table("tabgap").values())
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("\"b\"");
  }

  @Test
  void twoSeriesAreNotJoined() {
    assertThatThrownBy(() -> series("two_series")).hasMessageContaining("Store");
    assertThat(table("two_series", CsvOptions.defaults().withSeriesColumn("Store")).series())
        .extracting(Series::name)
        .containsExactly("A", "B");
  }
}

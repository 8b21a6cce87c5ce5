package ai.rondo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableReaderTest {
  private static final LocalDate START = LocalDate.of(1990, 1, 1);

  @TempDir Path folder;

  /** Opens a file whose first block ends at 9998,5 and which goes on with these lines. */
  private TableReader open(String rest) throws IOException {
    String block =
        IntStream.range(0, 9999)
            .mapToObj(day -> START.plusDays(day) + ";" + day + ",5\n")
            .collect(Collectors.joining());
    return TableReader.open(
        Files.writeString(folder.resolve("t.csv"), "date;v\n" + block + rest),
        CsvOptions.defaults().withMissing(Missing.FILL).withNotes(note -> {}));
  }

  @Test
  void aLaterBlockGoesOnFromTheOneBefore() throws IOException {
    try (TableReader table =
        open("2030-01-01;NA\n# a comment\n2030-01-02;1.234\nSource: the roof\n")) {
      assertThat(table.next().orElseThrow().shape()).containsExactly(9999, 1);
      assertThat(table.next().orElseThrow().toDoubleArray()).containsExactly(9998.5, 1234);
      assertThat(table.next()).isEmpty();
    }
  }

  @Test
  void aLaterBlockCountsARepeatedRowOnceAndRefusesAnotherValue() throws IOException {
    try (TableReader table = open("2030-01-01;1\n2030-01-01;1\n2030-01-02;2\n")) {
      assertThat(table.next()).isPresent();
      assertThat(table.next().orElseThrow().toDoubleArray()).containsExactly(1, 2);
    }
    try (TableReader table = open("2030-01-01;1\n2030-01-01;2\n")) {
      assertThat(table.next()).isPresent();
      assertThatThrownBy(table::next)
          .hasMessageContaining("row 10002 has other values for 2030-01-01");
    }
  }

  @Test
  void aLongFileThatGoesBackInTimeIsRefused() throws IOException {
    try (TableReader table = open("1999-01-01;1\n")) {
      assertThat(table.next()).isPresent();
      assertThatThrownBy(table::next)
          .hasMessageContaining("t.csv: row 10001 goes back to 1999-01-01");
    }
  }
}

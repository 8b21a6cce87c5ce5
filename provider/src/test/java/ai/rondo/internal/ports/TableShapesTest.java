package ai.rondo.internal.ports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableShapesTest {
  private static int[] fit(int rows, int columns, String declared) {
    GraphBuilder graph = new GraphBuilder("g", 17);
    ValueInfo input = ValueInfo.tensor("x", ElementType.FLOAT, declared.split(" ", -1));
    graph.output(graph.input(input), ValueInfo.undeclared("y"));
    return TableShapes.fit(new int[] {rows, columns}, Ports.of(graph.buildModel()).of(input));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "5|3|T N 3|[5,1,3]",
        "5|3|batch T 3|[1,5,3]",
        "5|3|N 3|[5,3]",
        "6|3|T 2 I|[3,2,3]",
        "5|1|B T 1|[1,5,1]",
        "576|1|? ?|[1,576]",
        "4|1|N 4|[1,4]",
        "1|3|T N 3|[1,1,3]"
      })
  void rowsFillTheOpenAxis(int rows, int columns, String declared, String expected) {
    assertThat(Shapes.format(fit(rows, columns, declared))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"3|2|2 3", "6|2|T N 3", "6|1|T N 3", "6|3|H W 3", "1|6|B T 1"})
  void aTableIsNeverBentToFit(int rows, int columns, String declared) {
    assertThatThrownBy(() -> fit(rows, columns, declared))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining(rows + " rows");
  }
}

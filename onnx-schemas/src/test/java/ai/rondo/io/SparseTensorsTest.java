package ai.rondo.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SparseTensorsTest {
  private static final String VALUES =
      "values { name: 'W' data_type: 1 dims: 2 float_data: [5, 7] } ";
  private static final Tensor DENSE = Tensor.of(new float[] {0, 5, 0, 0, 0, 7}, 2, 3);

  private static String sparse(String indices, String dims) {
    return "{ " + VALUES + "indices { data_type: 7 " + indices + " } dims: " + dims + " }";
  }

  @ParameterizedTest
  @ValueSource(strings = {"dims: 2 int64_data: [1, 5]", "dims: [2, 2] int64_data: [0, 1, 1, 2]"})
  void initializersAndConstantsBecomeDense(String indices) {
    String tensor = sparse(indices, "[2, 3]");
    Model model =
        ModelFiles.read(
            ReferenceCodec.model(
                "sparse_initializer "
                    + tensor
                    + " node { op_type: 'Constant' output: 'c' attribute { name: 'sparse_value'"
                    + " type: 11 sparse_tensor "
                    + tensor
                    + " } }"));
    assertThat(model.graph().initializers()).containsEntry("W", DENSE);
    assertThat(model.graph().nodes().get(0).attributes())
        .isEqualTo(Map.of("value", Attribute.of(DENSE)));
    assertThat(ModelFiles.read(ModelFiles.toBytes(model)).graph().initializers())
        .containsEntry("W", DENSE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dims: 2 int64_data: [1, 6]            | [2, 3]           | index 6
          dims: [2, 2] int64_data: [0, 3, 1, 0] | [2, 3]           | index 3
          dims: 2 int64_data: [-1, 2]           | [2, 3]           | index -1
          dims: 2 int64_data: [4, 4]            | [2, 3]           | twice
          dims: 1 int64_data: 4                 | [2, 3]           | expected integers [2]
          dims: 2 int64_data: [1, 5]            | [2, -3]          | negative
          dims: 2 int64_data: [1, 5]            | [1000, 1000]     | limit
          dims: 2 int64_data: [1, 5]            | [100000, 100000] | Java array
          """)
  void oneThatIsDamagedOrTooLargeIsRefused(String indices, String dims, String message) {
    byte[] bytes = ReferenceCodec.model("sparse_initializer " + sparse(indices, dims));
    assertThatThrownBy(() -> ModelFiles.read(bytes, 1 << 20))
        .isInstanceOf(RondoException.class)
        .hasMessageContainingAll("\"W\"", message);
  }
}

package ai.rondo.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.FileAccessException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelFilesTest {
  private static final String EVERYTHING = ReferenceCodec.resource("everything.textproto");
  private static final byte[] BYTES = ReferenceCodec.bytes("ModelProto", EVERYTHING);

  @Test
  void readingAndWritingLosesNothing(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("model.onnx");
    ModelFiles.write(ModelFiles.read(new ByteArrayInputStream(BYTES)), file);
    assertThat(ReferenceCodec.decode("ModelProto", Files.readAllBytes(file)))
        .isEqualTo(ReferenceCodec.message("ModelProto", EVERYTHING));
    assertThat(ModelFiles.read(file)).isEqualTo(ModelFiles.read(BYTES));
  }

  @Test
  void readsEveryKindOfAttribute() {
    Map<String, Attribute> attributes = ModelFiles.read(BYTES).graph().nodes().get(0).attributes();
    assertThat(attributes)
        .containsEntry("f", Attribute.of(0.5f))
        .containsEntry("i", Attribute.of(-3))
        .containsEntry("s", Attribute.of("é"))
        .containsEntry("t", Attribute.of(Tensor.of(new boolean[] {true}, 1)))
        .containsEntry("floats", Attribute.reals(1, -2))
        .containsEntry("ints", Attribute.ints(1, -1, Long.MAX_VALUE))
        .containsEntry("none", Attribute.ints())
        .containsEntry("strings", Attribute.texts("a", ""));
    assertThat(attributes.get("g")).isInstanceOf(Attribute.Body.class);
    assertThat(Stream.of("binary", "words", "sparse", "type").map(attributes::get))
        .hasOnlyElementsOfType(Attribute.Unsupported.class);
  }

  @Test
  void readsSignaturesFunctionsAndMetadata() {
    Model model = ModelFiles.read(BYTES);
    assertThat(model.graph().inputs())
        .map(ValueInfo::toString)
        .containsExactly(
            "x: float[N,0,?,?]",
            "list: sequence of int64",
            "table: map",
            "short: tensor of float8e4m3fn");
    assertThat(model.graph().extras().unsupported())
        .containsExactly(
            "initializer \"words\" is a tensor of strings that are not UTF-8",
            "initializer \"few\" is a sparse tensor of an unsupported type");
    assertThat(model.functions().get(0).nodes().get(0).attributes())
        .containsEntry("alpha", new Attribute.Reference("f", 1));
    assertThat(model.metadata())
        .isEqualTo(new Metadata("test", "1", "about the model", Map.of("b", "2", "a", "")));
  }

  @Test
  void packingMakesNoDifference() {
    assertThat(
            ModelFiles.read(ReferenceCodec.bytesWithOppositePacking("ModelProto", EVERYTHING))
                .graph()
                .nodes()
                .get(0)
                .attributes())
        .containsEntry("ints", Attribute.ints(1, -1, Long.MAX_VALUE))
        .containsEntry("floats", Attribute.reals(1, -2));
  }

  @Test
  void aChangedTypeReplacesTheOneThatWasRead() {
    Model model = ModelFiles.read(BYTES);
    ValueType type = new ValueType.OfTensor(ElementType.DOUBLE, null);
    ValueInfo changed = new ValueInfo("x", type, model.graph().inputs().get(0).extras());
    byte[] bytes = ModelFiles.toBytes(model.withGraph(model.graph().withInputs(List.of(changed))));
    assertThat(ModelFiles.read(bytes).graph().inputs().get(0).type()).isEqualTo(type);
  }

  @Test
  void acceptsLooselyWrittenFiles() {
    Model model =
        ModelFiles.read(
            ReferenceCodec.bytes(
                "ModelProto",
                "opset_import { domain: 'ai.onnx' version: 13 } opset_import { version: 9 } graph {"
                    + " node { op_type: 'Elu' domain: 'ai.onnx' attribute { name: 'untyped' f: 2 }"
                    + " attribute { name: 'zero' type: 2 } } }"));
    Node node = model.graph().nodes().get(0);
    assertThat(model.opsets()).isEqualTo(Map.of("", 13));
    assertThat(node.operator()).isEqualTo("Elu");
    assertThat(node.attributes())
        .isEqualTo(Map.of("untyped", Attribute.of(2f), "zero", Attribute.of(0)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          initializer { name: 'W' data_type: 1 dims: 2 raw_data: 'abcd' }                | "W" is declared as float[2], but holds 4 bytes, expected 8
          initializer { name: 'W' data_type: 7 dims: [4294967296, 4294967296] }          | "W" is declared as int64[4294967296,4294967296], but holds 0 bytes
          initializer { name: 'W' data_type: 6 dims: 1 int32_data: [1, 2] }              | holds 2 values, expected 1
          initializer { name: 'W' data_type: 1 dims: -1 }                                | negative dimension -1
          initializer { name: 'W' float_data: 1 }                                        | no element type
          initializer { name: 'W' data_type: 6 float_data: 1 }                           | field of another type
          initializer { name: 'W' data_type: 1 float_data: 1 raw_data: 'abcd' }          | more than one place
          initializer { data_type: 1 dims: 0 } initializer { data_type: 1 dims: 0 }      | defined twice
          node { op_type: 'A' attribute { name: 'k' i: 1 } attribute { name: 'k' i: 2 } } | "k" of A is given twice
          node { op_type: 'A' attribute { name: 'k' type: 1 i: 1 } }                     | declared with attribute type 1, but holds type 2
          node { op_type: 'A' attribute { name: 'k' i: 1 f: 1 } }                        | second kind of value
          node { op_type: 'A' attribute { name: 'k' type: 5 } }                          | has no value
          node { op_type: 'A' attribute { name: 'k' } }                                  | no type and no value
          """)
  void refusesContradictions(String graph, String message) {
    assertThatThrownBy(() -> ModelFiles.read(ReferenceCodec.model(graph)))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining(message);
  }

  @Test
  void everyTruncationIsCalledThat() {
    byte[] whole = ReferenceCodec.model("name: 'g' node { op_type: 'Abs' input: 'x' output: 'y' }");
    for (int length = 1; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> ModelFiles.read(cut))
          .isInstanceOf(InvalidModelException.class)
          .hasMessageContaining("truncated");
    }
  }

  @Test
  void saysWhatAFileIsInstead() {
    Map.of(
            "",
            "is empty",
            "version https://git-lfs.github.com/spec/v1\n",
            "git lfs pull",
            "\n<!DOCTYPE html><html>",
            "web page",
            "PK\3\4data.pkl",
            "PyTorch",
            "\200\2}q",
            "pickle",
            "\211HDF\r\n",
            "Keras",
            "\37\213\10",
            "gzip",
            "\2\0\0\0\0\0\0\0{}",
            "safetensors")
        .forEach(
            (content, message) ->
                assertThatThrownBy(
                        () -> ModelFiles.read(content.getBytes(StandardCharsets.ISO_8859_1)))
                    .isInstanceOf(InvalidModelException.class)
                    .hasMessageContaining(message));
  }

  @Test
  void nestingIsBounded() {
    assertThat(ModelFiles.read(nested(90)).graph().nodes()).hasSize(1);
    assertThatThrownBy(() -> ModelFiles.read(nested(110)))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("nested");
  }

  private static byte[] nested(int depth) {
    Graph graph = new GraphBuilder("g", 17).build();
    for (int i = 0; i < depth; i++) {
      graph =
          graph.withNodes(
              List.of(Node.of("If", List.of(), List.of()).withAttribute("g", Attribute.of(graph))));
    }
    return ModelFiles.toBytes(Model.of(graph, 17));
  }

  @Test
  void theLimitCoversTheFileAndItsWidenedTensors(@TempDir Path folder) throws IOException {
    byte[] bytes =
        ReferenceCodec.model(
            "initializer { name: 'W' data_type: 9 dims: 100 raw_data: '" + "a".repeat(100) + "' }");
    Path file = Files.write(folder.resolve("model.onnx"), bytes);
    assertThat(ModelFiles.read(file, 800).graph().initializers()).containsKey("W");
    assertThatThrownBy(() -> ModelFiles.read(file, 799))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("\"W\"");
    assertThatThrownBy(() -> ModelFiles.read(file, 99))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("model.onnx has");
    assertThatThrownBy(() -> ModelFiles.read(new ByteArrayInputStream(bytes), 99))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("longer");
  }

  @Test
  void namesFilesThatCannotBeRead(@TempDir Path folder) {
    assertThatThrownBy(() -> ModelFiles.read(folder.resolve("gone.onnx")))
        .isInstanceOf(FileAccessException.class)
        .hasMessageEndingWith("gone.onnx: no such file");
    assertThatThrownBy(() -> ModelFiles.read(folder))
        .isInstanceOf(FileAccessException.class)
        .hasMessageContaining("is a folder");
  }
}

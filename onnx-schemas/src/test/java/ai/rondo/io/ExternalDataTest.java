package ai.rondo.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Model;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExternalDataTest {
  private final Path root;
  private final Path folder;

  ExternalDataTest(@TempDir Path root) {
    this.root = root;
    this.folder = root.resolve("model");
  }

  @BeforeEach
  void writeData() throws IOException {
    Files.createDirectories(folder.resolve("data"));
    Files.write(folder.resolve("data/w.bin"), new byte[] {9, 1, -2, 9});
    Files.write(root.resolve("other.bin"), new byte[] {7, 7});
  }

  @Test
  void isReadFromItsOffset() throws IOException {
    Model model = ModelFiles.read(model(3, "data/w.bin", "1", "2"));
    assertThat(model.graph().initializers())
        .containsEntry("W", Tensor.of(new int[] {1, -2}, 2).cast(ElementType.INT8));
    assertThat(ModelFiles.read(ModelFiles.toBytes(model))).isEqualTo(model);
  }

  @Test
  void ofAnUnsupportedTypeMovesIntoTheWrittenModel() throws IOException {
    byte[] written = ModelFiles.toBytes(ModelFiles.read(model(17, "data/w.bin", "0", "4")));
    assertThat(written).containsSequence(9, 1, -2, 9);
    assertThat(ModelFiles.read(written).graph().extras().unsupported()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          ../other.bin,         0,                   2, outside the model's folder
          data/../../gone.bin,  0,                   2, outside the model's folder
          data/../data/w.bin,   0,                   2, outside
          gone.bin,             0,                   2, no such file
          data,                 0,                   2, no such file
          data/w.bin,           3,                   2, truncated
          data/w.bin,           9223372036854775807, 2, truncated
          data/w.bin,           -1,                  2, offset "-1"
          data/w.bin,           one,                 2, offset "one"
          data/w.bin,           0,                   3, expected 2 bytes
          """)
  void mustBeWhereItMay(String location, String offset, String length, String message)
      throws IOException {
    Path file = model(3, location, offset, length);
    assertThatThrownBy(() -> ModelFiles.read(file))
        .isInstanceOf(RondoException.class)
        .hasMessageContainingAll("\"W\"", location, message);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void cannotLeaveByLinkOrAbsolutePath() throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), root);
    for (String location : List.of("link/other.bin", root.resolve("other.bin").toString())) {
      Path file = model(3, location, "0", "2");
      assertThatThrownBy(() -> ModelFiles.read(file))
          .isInstanceOf(InvalidModelException.class)
          .hasMessageContaining("outside");
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void mayBeALinkIntoTheFolderThatALinkedModelLiesIn() throws IOException {
    Path blobs = Files.createDirectories(root.resolve("blobs"));
    Path model =
        Files.createSymbolicLink(
            folder.resolve("linked.onnx"),
            Files.move(model(3, "w.data", "0", "2"), blobs.resolve("a1")));
    Path link =
        Files.createSymbolicLink(
            folder.resolve("w.data"), Files.write(blobs.resolve("b2"), new byte[] {4, 5}));
    assertThat(ModelFiles.read(model).graph().initializers().get("W").toIntArray())
        .containsExactly(4, 5);
    Path below =
        Files.write(Files.createDirectory(blobs.resolve("below")).resolve("c3"), new byte[2]);
    for (Path elsewhere : List.of(root.resolve("other.bin"), below)) {
      Files.delete(link);
      Files.createSymbolicLink(link, elsewhere);
      assertThatThrownBy(() -> ModelFiles.read(model)).hasMessageContaining("outside");
    }
  }

  @Test
  void needsAPath() throws IOException {
    byte[] bytes = Files.readAllBytes(model(3, "data/w.bin", "0", "2"));
    assertThatThrownBy(() -> ModelFiles.read(bytes))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining("opened by its path");
  }

  private Path model(int type, String location, String offset, String length) throws IOException {
    String graph =
        """
        initializer {
          name: 'W' data_type: %s dims: 2 data_location: 1
          external_data { key: 'location' value: '%s' }
          external_data { key: 'offset' value: '%s' }
          external_data { key: 'length' value: '%s' }
        }
        """
            .formatted(type, location, offset, length);
    return Files.write(folder.resolve("model.onnx"), ReferenceCodec.model(graph));
  }
}

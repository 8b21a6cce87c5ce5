package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.models.KerasImporter;
import ai.rondo.models.StateDictImporter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The example of importing in docs/converting.md. */
class ImportingTest {
  private static final Path SAVED = Path.of("src/test/resources/ai/rondo/models");

  @Test
  void importing() {
    Path checkpoint = SAVED.resolve("torch/tagger.pt");
    Path saved = SAVED.resolve("keras3/tokens.keras");

    StateDictImporter importer = StateDictImporter.defaults().withBatchFirst();
    Model fromTorch = importer.withEmbedding("embed").withHead("fc").read(checkpoint).model();
    Model fromKeras = KerasImporter.read(saved).model();

    assertThat(fromTorch.graph().outputs())
        .map(ValueInfo::toString)
        .contains("output: float[N,T,5]");
    assertThat(fromKeras.graph().inputs()).map(ValueInfo::toString).contains("input: int64[N,T]");
  }
}

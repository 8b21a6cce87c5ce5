package ai.rondo.models;

import static ai.rondo.models.Fixtures.assertClose;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.internal.npy.NpyCodec;
import ai.rondo.internal.weights.WeightFile;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files from torch.save and numpy.savez, against what PyTorch computes. */
class TorchFilesTest {
  private static final Path FOLDER = SavedFiles.FOLDER.resolve("torch");
  private static final StateDictImporter PLAIN = StateDictImporter.defaults();
  private static final StateDictImporter TAGGER =
      PLAIN.withBatchFirst().withEmbedding("embed").withHead("fc");

  @TempDir Path folder;

  private static void assertComputes(Model model, String recording) throws IOException {
    Map<String, Tensor> expected = SavedFiles.arrays(FOLDER.resolve(recording + ".npz"));
    Map<String, Tensor> inputs = new HashMap<>();
    model
        .graph()
        .inputs()
        .forEach(input -> inputs.put(input.name(), expected.remove(input.name())));
    Map<String, Tensor> outputs = Session.open(model).run(inputs);
    assertThat(outputs.keySet()).isEqualTo(expected.keySet());
    expected.forEach((name, value) -> assertClose(outputs.get(name), value));
  }

  /** Returns an archive with this pickle, and with the storage "0" of four floats. */
  private Path archive(String pickle) throws IOException {
    return SavedFiles.zip(
        folder.resolve("made.pt"),
        Map.of(
            "a/data.pkl",
            ("\200\2" + pickle + ".").getBytes(ISO_8859_1),
            "a/data/0",
            new byte[16]));
  }

  private static String text(String value) {
    return "U" + (char) value.length() + value;
  }

  /** Returns the pickle of a tensor, from the pickle of its offset, shape and strides. */
  private static String tensor(String view) {
    return "ctorch._utils\n_rebuild_tensor_v2\n(("
        + text("storage")
        + "ctorch\nFloatStorage\n"
        + text("0")
        + "tQ"
        + view
        + "tR";
  }

  private Path rnn(String view) throws IOException {
    return archive(
        "}(" + text("weight_ih") + tensor(view) + text("weight_hh") + tensor(view) + "u");
  }

  @ParameterizedTest
  @ValueSource(strings = {"tagger.pt", "tagger_legacy.pt", "tagger_protocol5.pt"})
  void importsAWholeNetworkFromACheckpoint(String name) throws IOException {
    StateDictImporter.Result result = TAGGER.read(FOLDER.resolve(name));

    assertComputes(result.model(), "tagger");
    assertThat(result.unusedKeys())
        .isNotEmpty()
        .allMatch(key -> key.startsWith("optimizer.state."));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "views.pt",
        "parameters.pt",
        "types.pt",
        "arrays.npz",
        "quantized.pt",
        "quantized_legacy.pt"
      })
  void importsACellAsOneLayer(String name) throws IOException {
    assertComputes(PLAIN.read(FOLDER.resolve("cell_" + name)).model(), "cell");
  }

  @Test
  void importsAHeadOfSeveralLayersBesideWhatIsNoWeight() throws IOException {
    Path file = FOLDER.resolve("classifier.pt");
    StateDictImporter bare = PLAIN.withPrefix("model.rnn").withBatchFirst().withLastStep();
    String chain = "head.0,head.1,relu,dropout,head.4,head.5:0.01,prelu:head.6,head.10,log_softmax";

    assertComputes(bare.withEmbedding("embed").withHead(chain).read(file).model(), "classifier");
    assertThat(bare.read(file).likelyEmbeddings()).containsExactly("model.embed");
    assertThat(bare.read(file).likelyHeads())
        .containsExactly(
            "model.head.0,ACTIVATION,model.head.1,ACTIVATION,model.head.4,ACTIVATION,model.head.5,"
                + "ACTIVATION,model.head.10");
    assertThatThrownBy(() -> bare.withHead("head.6").read(file))
        .hasMessageContaining("prelu:model.head.6");
  }

  @Test
  void appliesEachActivationAsPyTorchDoes() throws IOException {
    Map<String, Tensor> inputs = SavedFiles.arrays(FOLDER.resolve("cell.npz"));
    inputs.keySet().removeIf(name -> !name.matches("input|.0"));
    Map<String, Tensor> expected = SavedFiles.arrays(FOLDER.resolve("activations.npz"));
    assertThat(expected).hasSize(26);
    expected.forEach(
        (name, output) -> {
          Model model = PLAIN.withHead("fc," + name).read(FOLDER.resolve("spread.pt")).model();
          assertClose(Session.open(model).run(inputs).get("output"), output);
        });
  }

  @Test
  void quantizedLayersAreWeightsToo() {
    Path file = FOLDER.resolve("cell_quantized_legacy.pt");
    assertThatThrownBy(() -> PLAIN.withHead("fc").read(file))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("others.fc._packed_params", "quantised");
    assertThatThrownBy(() -> PLAIN.withHead("tanh").withIgnored("fc").read(file))
        .hasMessageContaining("lack these weights: \"others.gru._all_weight_values.0.param\"\n");
  }

  @Test
  void importsProjections() throws IOException {
    Model model = PLAIN.read(FOLDER.resolve("projected.pt")).model();
    assertComputes(model, "projected");
    assertComputes(Conversions.portable(model), "projected");
  }

  @Test
  void keepsTheLastStep() throws IOException {
    Map<String, Tensor> values = SavedFiles.arrays(FOLDER.resolve("cell.npz"));
    Model model = PLAIN.withLastStep().read(FOLDER.resolve("cell_views.pt")).model();
    Tensor last = values.get("hn").reshape(2, 2);
    values.keySet().removeIf(name -> !name.matches("input|.0"));
    assertClose(Session.open(model).run(values).get("output"), last);
  }

  @Test
  void suggestsTheOuterLayersAndChecksThem() {
    Path file = FOLDER.resolve("tagger.pt");
    StateDictImporter.Result bare = PLAIN.withPrefix("rnn").read(file);
    assertThat(bare.likelyEmbeddings()).containsExactly("model.module.embed");
    assertThat(bare.likelyHeads()).containsExactly("model.module.fc");
    assertThat(TAGGER.read(file).likelyHeads()).isEmpty();

    assertThatThrownBy(() -> PLAIN.withHead("out").read(file))
        .hasMessageContainingAll("\"out\"", "model.module.fc");
    assertThatThrownBy(() -> PLAIN.withHead("embed").read(file))
        .hasMessageContaining("float[6,3], expected 4 columns");
  }

  @ParameterizedTest
  @ValueSource(strings = {"whole.pt", "whole_legacy.pt", "script.pt"})
  void saysHowToSaveTheStateDictOfAWholeModule(String name) {
    assertThatThrownBy(() -> PLAIN.read(FOLDER.resolve(name)))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("torch.save(model.state_dict(), ");
  }

  @Test
  void buildsNothingThatAPickleNames() throws IOException {
    // The pickle library has a constructor for bytearray, which would fail on this argument.
    Path file =
        archive(
            "}(" + text("a") + "cbuiltins\nbytearray\n(NNNtR" + text("b") + tensor("K\0))") + "u");
    try (WeightFile weights = WeightFile.open(file, 1 << 20)) {
      assertThat(weights.names()).containsExactly("b");
    }
  }

  @Test
  void readsTheOrderedDictOfPython2() throws IOException {
    Path file = archive("ccollections\nOrderedDict\n]](" + text("w") + tensor("K\0))") + "ea\205R");
    try (WeightFile weights = WeightFile.open(file, 1 << 20)) {
      assertThat(weights.floats("w")).isEqualTo(Tensor.of(new float[] {0}));
    }
  }

  @Test
  void refusesAViewBeyondItsStorage() throws IOException {
    assertThat(PLAIN.read(rnn("K\0K\2K\2\206K\2K\1\206")).unusedKeys()).isEmpty();
    Path beyond = rnn("K\1K\2K\2\206K\2K\1\206");
    assertThatThrownBy(() -> PLAIN.read(beyond)).hasMessageContaining("beyond the 4 elements");
  }

  @Test
  void aSmallFileCannotAskForMuchMemory() throws IOException {
    Path repeated = rnn("K\0M\0\200M\0\200\206K\0K\0\206");
    assertThatThrownBy(() -> PLAIN.read(repeated)).isInstanceOf(LimitExceededException.class);
    Path longText = archive("X\377\377\377\177");
    assertThatThrownBy(() -> PLAIN.read(longText)).hasMessageContaining("pickle is malformed");
    Path deep = archive("N" + "\205".repeat(100_000));
    assertThatThrownBy(() -> PLAIN.read(deep)).hasMessageContaining("path of keys");
    Path doubling = archive("N" + "2\206".repeat(100));
    assertThatThrownBy(() -> PLAIN.read(doubling)).hasMessageContaining("among no keys");
    Path busy = archive("}".repeat(10_000));
    assertThatThrownBy(() -> WeightFile.open(busy, 1 << 20)).hasMessageContaining("instructions");
    Path packed = SavedFiles.zip(folder.resolve("a.npz"), Map.of("w.npy", new byte[2 << 20]));
    try (WeightFile weights = WeightFile.open(packed, 1 << 20)) {
      assertThatThrownBy(() -> weights.floats("w")).hasMessageContaining("unpacked");
    }
  }

  @Test
  void refusesADoubleThatFloatCannotHold() throws IOException {
    byte[] huge = NpyCodec.encode(Tensor.of(new double[] {1e300}, 1, 1));
    Path file =
        SavedFiles.zip(folder.resolve("a"), Map.of("weight_ih.npy", huge, "weight_hh.npy", huge));
    assertThatThrownBy(() -> PLAIN.read(file)).hasMessageContaining("too large for float32");
  }

  @Test
  void noticesOneChangedByte() throws IOException {
    Path source = FOLDER.resolve("cell_views.pt");
    String storage = new String(SavedFiles.unzip(source).get("cell_views/data/0"), ISO_8859_1);
    byte[] bytes = Files.readAllBytes(source);
    bytes[new String(bytes, ISO_8859_1).indexOf(storage) + 40] ^= 1;
    Path file = Files.write(folder.resolve("changed.pt"), bytes);
    assertThatThrownBy(() -> PLAIN.read(file)).hasMessageContaining("checksum");
  }

  @ParameterizedTest
  @ValueSource(strings = {"tagger.pt", "tagger_legacy.pt", "cell_arrays.npz"})
  void refusesAFileThatIsCutShort(String name) throws IOException {
    byte[] bytes = Files.readAllBytes(FOLDER.resolve(name));
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 10));
    assertThatThrownBy(() -> PLAIN.read(cut))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("cut short");
  }
}

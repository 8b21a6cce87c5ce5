package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.plugin.ShimLibrary;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
  private static final Tensor X = Tensor.of(new float[] {-1.5f, 2, 3, -4}, 2, 2);

  @TempDir Path folder;
  private String out = "";
  private String err = "";

  /** Runs a command line in which {@code @} stands for the test's folder. */
  private int rondo(String line) {
    Commands.Result result =
        Commands.run(
            Arrays.stream(line.split(" ", -1))
                .filter(word -> !word.isEmpty())
                .map(word -> word.replace("@", folder.toString()))
                .toList(),
            false);
    out = result.out();
    err = result.err();
    return result.code();
  }

  private void writeModel(String operator, String... outputs) {
    GraphBuilder builder = new GraphBuilder("test", 17);
    Wire y = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "T", "2")).apply(operator);
    Stream.of(outputs)
        .forEach(name -> builder.output(y, ValueInfo.tensor(name, ElementType.FLOAT, "T", "2")));
    ModelFiles.write(builder.buildModel(), folder.resolve("model.onnx"));
  }

  @BeforeEach
  void writeFiles() {
    writeModel("Abs", "y");
    TensorFiles.write(X, folder.resolve("x.npy"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"run", "check", "conformance", "inspect", "convert", "train", "bench"})
  void everyVerbHasHelp(String verb) {
    assertThat(rondo(verb + " --help")).isZero();
    assertThat(out).startsWith("usage: rondo " + verb).contains("--debug");
    assertThat(rondo("help " + verb)).isZero();
    assertThat(out).startsWith("usage: rondo " + verb);
    assertThat(rondo("--help")).isZero();
    assertThat(out).contains(verb);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "dance",
        "run",
        "run @/model.onnx extra",
        "run @/model.onnx --bogus",
        "run @/model.onnx",
        "run @/none.onnx",
        "run @/model.onnx --input x",
        "run @/model.onnx --input z=@/x.npy",
        "run @/model.onnx --input x=@/x.npy --output @/x.npy",
        "run @/model.onnx --input x=@/x.npy --columns a",
        "check @/model.onnx --rtol much",
        "check @/model.onnx --dim Q=1",
        "bench @/model.onnx --threads 0",
        "conformance @",
        "conformance --engine other @"
      })
  void badUsageAndBadInputExitWithTwoAndNoStackTrace(String line) {
    assertThat(rondo(line)).isEqualTo(2);
    assertThat(out).isEmpty();
    assertThat(err).startsWith("rondo: ").doesNotContain("internal error", "at ai.rondo");
  }

  @Test
  void debugShowsTheStackTrace() {
    assertThat(rondo("run @/none.onnx --debug")).isEqualTo(2);
    assertThat(err).contains("at ai.rondo");
  }

  @Test
  void runGivesTheSameForEveryFormatAndLocale() throws IOException {
    TensorFiles.write(X, folder.resolve("x.pb"));
    TensorFiles.write(X.cast(ElementType.DOUBLE), folder.resolve("double.npy"));
    Files.writeString(folder.resolve("x.csv"), "b;a\n2;-1,5\n-4;3\n");
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.GERMANY);
    try {
      for (String input : List.of("x.npy", "x.pb", "x.csv --columns a,b", "double.npy")) {
        assertThat(rondo("run @/model.onnx --input x=@/" + input)).isZero();
        assertThat(out.lines()).containsExactly("y: float[2,2]", "  1.5 2.0", "  3.0 4.0");
      }
    } finally {
      Locale.setDefault(before);
    }
    assertThat(err).contains("converted from double to float");
  }

  @Test
  void aTableThatDoesNotFitNamesTheWaysOut() throws IOException {
    Files.writeString(folder.resolve("x.csv"), "a,b,c\n1,2,3\n4,5,6\n");
    assertThat(rondo("run @/model.onnx --input x=@/x.csv")).isEqualTo(2);
    assertThat(err).contains("2 rows and 3 columns", "--columns", "--shape");
  }

  @Test
  void aConversionThatWouldChangeTheDataIsRefused() {
    TensorFiles.write(Tensor.of(new double[] {1, 1e300}, 1, 2), folder.resolve("x.npy"));
    assertThat(rondo("run @/model.onnx --input x=@/x.npy")).isEqualTo(2);
    assertThat(err).contains("element 1 is 1.0E300, which float cannot hold");
  }

  @Test
  void hostileNamesStayInTheFolderAndOffTheTerminal() throws IOException {
    writeModel("Abs", "../up", "/up", "_UP", "nul", "a\033[2J\nb");
    assertThat(rondo("run @/model.onnx --input x=@/x.npy --output @/out")).isZero();
    try (Stream<Path> files = Files.list(folder.resolve("out"))) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .containsExactlyInAnyOrder(
              "_._up.npy", "_up.npy", "_UP_2.npy", "_nul.npy", "a__2J_b.npy");
    }
    assertThat(TensorFiles.read(folder.resolve("out/_up.npy")).toFloatArray())
        .containsExactly(1.5f, 2, 3, 4);
    for (String line :
        List.of(
            "run @/model.onnx --input x=@/x.npy", "inspect @/model.onnx", "check @/model.onnx")) {
      assertThat(rondo(line)).isZero();
      assertThat(out).doesNotContain("\033").contains("a\\u001b[2J\\u000ab");
    }
  }

  @Test
  void savedCsvReadsBack() {
    assertThat(rondo("run @/model.onnx --input x=@/x.npy --output @ --format csv")).isZero();
    assertThat(rondo("run @/model.onnx --input x=@/y.csv")).isZero();
    assertThat(out).contains("1.5 2.0");
  }

  @Test
  void checkExitsWithOneAndNamesTheNodeOnAMismatch() {
    writeModel("Tanh", "y");
    assertThat(rondo("check @/model.onnx --dim T=500")).isZero();
    assertThat(out).contains("float[500,2]", "Rondo agrees");
    // The two approximations of tanh differ in their last bits.
    assertThat(rondo("check @/model.onnx --dim T=500 --rtol 0 --atol 0")).isEqualTo(1);
    assertThat(out).contains("first node that diverges: Tanh");
  }

  @Test
  void conformanceEndsWithTheCountsAndFailsOnAWrongValue() throws IOException {
    Path dataSet = Files.createDirectory(folder.resolve("test_data_set_0"));
    TensorFiles.write(X, dataSet.resolve("input_0.pb"));
    TensorFiles.write(X, dataSet.resolve("output_0.pb"));
    assertThat(rondo("conformance @ --junit @/report.xml")).isEqualTo(1);
    assertThat(out.lines()).last().isEqualTo("0 passed, 1 failed, 0 skipped");
    assertThat(folder.resolve("report.xml")).content().contains("<failure");
    writeModel("Identity", "y");
    assertThat(rondo("conformance --engine onnxruntime @")).isZero();
    assertThat(out.lines()).last().isEqualTo("1 passed, 0 failed, 0 skipped");
    assertThat(rondo("conformance --engine plugin @")).isEqualTo(ShimLibrary.isPresent() ? 0 : 2);
  }

  @Test
  void inspectCountsFlopsOrListsWhatIsUnsupported() {
    GraphBuilder builder = new GraphBuilder("dense", 17);
    builder.output(
        builder
            .input(ValueInfo.tensor("x", ElementType.FLOAT, "T", "2"))
            .matMul(builder.constant("w", Tensor.zeros(ElementType.FLOAT, 2, 5))),
        ValueInfo.tensor("y", ElementType.FLOAT, "T", "5"));
    ModelFiles.write(builder.buildModel(), folder.resolve("model.onnx"));
    assertThat(rondo("inspect @/model.onnx --shape x=100,2")).isZero();
    assertThat(out)
        .contains(
            "float[T,2]",
            "parameters: 10 ",
            "unsupported: nothing",
            "forward FLOPs: 2,000",
            "weight-gradient FLOPs: 2,000");
    assertThat(rondo("inspect @/model.onnx --strict")).isZero();
    writeModel("Det", "y");
    assertThat(rondo("inspect @/model.onnx")).isZero();
    assertThat(out.substring(out.indexOf("unsupported"))).contains("Det");
    assertThat(rondo("inspect @/model.onnx --strict")).isOne();
  }

  private void writeCopy(ElementType type) {
    GraphBuilder builder = new GraphBuilder("copy", 17);
    builder.output(
        builder.input(ValueInfo.tensor("x", type, "N", "2")),
        ValueInfo.tensor("y", type, "N", "2"));
    ModelFiles.write(builder.buildModel(), folder.resolve("model.onnx"));
  }

  @Test
  void narrowIntegersAreNamedAndPrintedAsTheyAre() {
    writeCopy(ElementType.UINT8);
    TensorFiles.write(Tensor.of(new short[] {200, 7}, 1, 2), folder.resolve("x.npy"));
    assertThat(rondo("run @/model.onnx --input x=@/x.npy")).isZero();
    assertThat(err).contains("converted from int16 to uint8");
    assertThat(out).contains("200 7");
  }

  @Test
  void stringsGoInAndOutAsCsv() throws IOException {
    writeCopy(ElementType.STRING);
    String table = "\"a, \"\"b\"\"\",\"007\"\n\"\",\"größe\"\n";
    Files.writeString(folder.resolve("x.csv"), "\uFEFF" + table.replace("\"007\"", "007"));
    assertThat(rondo("run @/model.onnx --input x=@/x.csv --output @ --format csv")).isZero();
    assertThat(folder.resolve("y.csv")).content(StandardCharsets.UTF_8).isEqualTo(table);
    assertThat(rondo("check @/model.onnx")).isZero();
    Files.writeString(folder.resolve("x.csv"), "a,b\nc\n");
    assertThat(rondo("run @/model.onnx --input x=@/x.csv")).isEqualTo(2);
    assertThat(err).contains("row 2 has 1 cells");
    assertThat(rondo("run @/model.onnx --input x=@/x.npy")).isEqualTo(2);
    assertThat(err).contains("holds float, expected string");
  }

  @Test
  void benchReportsBothRuntimesAndTheProfile() {
    assertThat(rondo("bench @/model.onnx --seconds 0.05 --warm-up 0")).isZero();
    assertThat(out).contains("99th percentile", "onnxruntime", "speed-up", "Abs");
  }
}

package ai.rondo.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.conformance.CaseResult.Status;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;

class ConformanceCaseTest {
  private static final Tensor X = Tensor.of(new float[] {-1, 2}, 2);
  private static final Tensor NEAR = Tensor.of(new float[] {1, 2.01f}, 2);

  @TempDir Path folder;

  @Test
  void aWrongValueFailsUnlessDataJsonAllowsIt() throws IOException {
    ConformanceCase near = Cases.write(folder, Cases.unary("Abs"), X, NEAR);
    for (Engine engine : List.of(Engine.rondo(), Engine.onnxruntime())) {
      CaseResult result = near.run(engine);
      assertThat(result.status()).isEqualTo(Status.FAILED);
      assertThat(result.reason()).contains("test_data_set_0", "\"y\"", "is 2.0, expected 2.01");
    }
    Files.writeString(folder.resolve("data.json"), "{\"atol\": 0.1, \"model_name\": \"x\"}");
    assertThat(near.run(Engine.rondo()).status()).isEqualTo(Status.PASSED);
    Files.writeString(folder.resolve("data.json"), "{\"atol\": \"wide\"}");
    assertThat(near.run(Engine.rondo()).reason()).contains("data.json");
  }

  @Test
  void onlyWhatIsUnsupportedIsSkipped() throws IOException {
    CaseResult unknown =
        Cases.write(folder.resolve("a"), Cases.unary("Det"), X, X).run(Engine.rondo());
    assertThat(unknown.status()).isEqualTo(Status.SKIPPED);
    assertThat(unknown.reason()).contains("Det");

    ConformanceCase good = Cases.write(folder.resolve("b"), Cases.unary("Identity"), X, X);
    assertThat(
            good.run(
                    model ->
                        inputs -> {
                          throw new IllegalStateException("broken");
                        })
                .status())
        .isEqualTo(Status.FAILED);
    Path output = good.folder().resolve("test_data_set_0/output_0.pb");
    Files.copy(output, output.resolveSibling("output_1.pb"));
    assertThat(good.run(Engine.rondo()).reason()).contains("one too many");
    Files.delete(output);
    assertThat(good.run(Engine.rondo()).status()).isEqualTo(Status.FAILED);
  }

  @Test
  void dropoutIsSkippedOnlyWhenItDrops() throws IOException {
    for (float ratio : new float[] {0, 0.5f}) {
      GraphBuilder builder = new GraphBuilder("dropout", 17);
      Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "2"));
      builder.output(
          x.apply(
              "Dropout",
              builder.constant("ratio", Tensor.of(new float[] {ratio})),
              builder.constant("training", Tensor.of(new boolean[] {true}))),
          ValueInfo.tensor("y", ElementType.FLOAT, "2"));
      assertThat(Cases.write(folder, builder.buildModel(), X, X).run(Engine.rondo()).status())
          .isEqualTo(ratio == 0 ? Status.PASSED : Status.SKIPPED);
    }
  }

  @Test
  void sequencesGoInAndOutOfBothEngines() throws IOException {
    ValueType type = new ValueType.OfSequence(new ValueType.OfTensor(ElementType.FLOAT, null));
    GraphBuilder builder = new GraphBuilder("append", 17);
    builder.output(
        builder.input(ValueInfo.of("s", type)).apply("SequenceInsert", builder.constant("x", X)),
        ValueInfo.of("t", type));
    ConformanceCase append =
        Cases.write(
            folder,
            builder.buildModel(),
            new TensorSequence(ElementType.FLOAT, List.of(NEAR)),
            new TensorSequence(ElementType.FLOAT, List.of(NEAR, X)));
    assertThat(List.of(append.run(Engine.rondo()), append.run(Engine.onnxruntime())))
        .extracting(CaseResult::status)
        .containsOnly(Status.PASSED);
  }

  @Test
  void casesAreFoundAtAnyDepthAndInOrder() throws IOException {
    Cases.write(folder.resolve("z"), Cases.unary("Abs"), X, X);
    Cases.write(folder.resolve("deep/er/a"), Cases.unary("Abs"), X, X);
    ModelFiles.write(Cases.unary("Abs"), folder.resolve("deep/model.onnx"));
    assertThat(ConformanceCase.find(folder))
        .extracting(ConformanceCase::name)
        .containsExactly("a", "z");
  }

  @Test
  void hostileNamesStayTextInTheXml() throws Exception {
    Path file = folder.resolve("report.xml");
    JUnitReport.write(
        "rondo",
        List.of(
            new CaseResult(
                "\"/><x>&", Status.FAILED, "]]>\0\033[2J\uffff", Duration.ofMillis(1500)),
            new CaseResult("b", Status.SKIPPED, "why", Duration.ZERO)),
        file);
    Element suite =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(file.toFile())
            .getDocumentElement();
    assertThat(Stream.of("tests", "failures", "skipped", "time").map(suite::getAttribute))
        .containsExactly("2", "1", "1", "1.500");
    assertThat(((Element) suite.getElementsByTagName("testcase").item(0)).getAttribute("name"))
        .isEqualTo("\"/><x>&");
    assertThat(((Element) suite.getElementsByTagName("failure").item(0)).getAttribute("message"))
        .isEqualTo("]]>\\u0000\\u001b[2J\\uffff");
  }
}

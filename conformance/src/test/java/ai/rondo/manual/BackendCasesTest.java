package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import ai.rondo.conformance.CaseResult;
import ai.rondo.conformance.CaseResult.Status;
import ai.rondo.conformance.Cases;
import ai.rondo.conformance.Comparison;
import ai.rondo.conformance.ConformanceCase;
import ai.rondo.conformance.CrossCheck;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.SeededInputs;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/conformance.md. */
class BackendCasesTest {
  @TempDir Path folder;

  @BeforeEach
  void writeCase() throws IOException {
    Cases.write(
        folder.resolve("abs"),
        Cases.unary("Abs"),
        Tensor.of(new float[] {-1}, 1),
        Tensor.of(new float[] {1}, 1));
  }

  @TestFactory
  Stream<DynamicTest> cases() {
    return ConformanceCase.find(folder).stream()
        .map(one -> DynamicTest.dynamicTest(one.name(), () -> check(one.run(Engine.rondo()))));
  }

  private static void check(CaseResult result) {
    assumeFalse(result.status() == Status.SKIPPED, result.reason());
    assertEquals(Status.PASSED, result.status(), result.reason());
  }

  @Test
  void agreesWithOnnxRuntime() {
    Path file = folder.resolve("abs/model.onnx");

    Model model = ModelFiles.read(file);
    Map<String, Value> inputs = SeededInputs.of(0).draw(model, Engine.rondo().load(model));
    CrossCheck check =
        new CrossCheck(Engine.rondo(), CrossCheck.reference(), CrossCheck.DEFAULT_TOLERANCE);
    Map<String, Comparison> outputs = check.compare(model, inputs);

    assertThat(outputs.get("y").matches()).isTrue();
  }
}

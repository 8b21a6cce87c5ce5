package ai.rondo.conformance;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes backend-test cases. */
public final class Cases {
  private Cases() {}

  /** Returns a model that applies one operator to a float vector {@code x}. */
  public static Model unary(String operator) {
    GraphBuilder builder = new GraphBuilder(operator, 17);
    builder.output(
        builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "n")).apply(operator),
        ValueInfo.tensor("y", ElementType.FLOAT, "n"));
    return builder.buildModel();
  }

  /** Writes a case with one input and one output. */
  public static ConformanceCase write(Path folder, Model model, Value input, Value expected)
      throws IOException {
    Path dataSet = Files.createDirectories(folder.resolve("test_data_set_0"));
    ModelFiles.write(model, folder.resolve("model.onnx"));
    TensorFiles.write(input, dataSet.resolve("input_0.pb"));
    TensorFiles.write(expected, dataSet.resolve("output_0.pb"));
    return new ConformanceCase(folder);
  }
}

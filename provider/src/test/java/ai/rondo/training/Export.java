package ai.rondo.training;

import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.onnx.RawFields;
import ai.rondo.tensor.Tensor;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Writes a small graph of one input [3,2], with the names and metadata that PyTorch would give. */
final class Export {
  final Sketch sketch = new Sketch(17, 0);
  final Wire x = sketch.x(3, 2);
  private final StringBuilder signature = new StringBuilder();
  private ByteString values = ByteString.EMPTY;

  /** Encodes a length-delimited field. */
  private static ByteString field(int number, ByteString content) {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    try {
      out.writeBytes(number, content);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteString();
  }

  private static ByteString property(int number, String key, String value) {
    return field(
        number,
        field(1, ByteString.copyFromUtf8(key)).concat(field(2, ByteString.copyFromUtf8(value))));
  }

  private static RawFields extras(ByteString fields) {
    return new RawFields(fields, Map.of(), List.of());
  }

  /** Lists tensors as the dynamo exporter does. Calls know {@code fc.bias} as {@code %fc_bias}. */
  Export lists(String kind, String... tensors) {
    for (String tensor : tensors) {
      signature.append("%s: %s target='%s'\n".formatted(tensor.replace('.', '_'), kind, tensor));
    }
    return this;
  }

  Wire tensor(String name, int... shape) {
    return sketch.graph.constant(name, Sketch.uniform(sketch.random, 0.2, 1, shape));
  }

  Wire folded(String name, String from, Tensor value) {
    ByteString origin = property(4, "pkg.onnxscript.optimizer.folded_from", from);
    values = values.concat(field(13, field(1, ByteString.copyFromUtf8(name)).concat(origin)));
    return sketch.graph.constant(name, value);
  }

  /** Adds a node as the dynamo exporter does, for a call such as {@code linear(%x0, %fc_bias)}. */
  Wire call(String module, String call, String operator, Wire... operands) {
    String text = "%out : [num_users=1] = call_function[target=torch.ops.aten.";
    ByteString fields =
        property(9, "pkg.torch.onnx.name_scopes", "['', '" + module + "', 'out']")
            .concat(
                property(
                    9, "pkg.torch.onnx.fx_node", text + call.replace("(", ".default](args = (")));
    return add("", operator, extras(fields), operands);
  }

  /** Adds a node as the older exporter does. */
  Wire node(String module, String operator, Wire... operands) {
    return add("/" + module + "/" + operator, operator, Extras.none(), operands);
  }

  Wire identity(Wire of, String name) {
    return sketch.graph.add(Node.of("Identity", List.of(of.name()), List.of(name))).get(0);
  }

  private Wire add(String name, String operator, Extras extras, Wire... operands) {
    List<String> inputs = Arrays.stream(operands).map(Wire::name).toList();
    List<String> outputs = List.of(sketch.graph.freshName("value"));
    return sketch
        .graph
        .add(new Node(name, "", operator, "", inputs, outputs, Map.of(), extras))
        .get(0);
  }

  Model finish(Wire output) {
    Model model = sketch.finish(List.of(output));
    Graph graph = model.graph();
    String key = "pkg.torch.export.ExportedProgram.graph_signature";
    RawFields extras = extras(values.concat(property(16, key, signature.toString())));
    return model
        .withGraph(
            new Graph(
                graph.name(),
                graph.inputs(),
                graph.outputs(),
                graph.initializers(),
                graph.nodes(),
                extras))
        .withMetadata(new Metadata("pytorch", "", "", Map.of()));
  }
}

package ai.rondo.internal.graph;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The types of one graph's values. Element types are followed through operators by their schemas.
 */
final class ValueTypes {
  private final GraphIndex index;
  private final Map<String, ValueType.OfTensor> types = new HashMap<>();

  ValueTypes(GraphIndex index) {
    this.index = index;
  }

  ValueType.@Nullable OfTensor get(String value) {
    return types.get(value);
  }

  void infer() {
    Graph graph = index.graph();
    graph.outputs().forEach(output -> declareElements(output.name(), output.type()));
    graph.inputs().forEach(input -> declare(input.name(), input.type()));
    graph.initializers().forEach(this::declare);
    graph.nodes().forEach(this::infer);
  }

  private void infer(Node node) {
    String result = node.output(0);
    if (ConstantNodes.isReadable(node)) {
      declare(result, ConstantNodes.valueOf(node));
      return;
    }
    if (node.operator().equals(Domains.own("WeightNorm"))) {
      declare(result, index.type(node.input(0)));
      return;
    }
    switch (node.operator()) {
      case "Identity" -> declare(result, index.type(node.input(0)));
      case "Cast" ->
          declareElements(
              result, ElementType.fromOnnxCode(Nodes.integer(node, "to", 0)).orElse(null));
      case "ConstantOfShape" ->
          declareElements(
              result,
              node.attributes().get("value") instanceof Attribute.Constant fill
                  ? fill.value().type()
                  : ElementType.FLOAT);
      case "If", "Loop", "Scan" ->
          Graphs.subgraphs(node).forEach(body -> inferFromBody(node, body));
      default ->
          Schemas.find(node.domain(), node.opType(), Math.max(index.opset(node.domain()), 1))
              .ifPresent(schema -> inferFromSchema(node, schema));
    }
  }

  /** The node's outputs are the body's last ones: a loop's body starts with its condition. */
  private void inferFromBody(Node node, Graph body) {
    int skipped = body.outputs().size() - node.outputs().size();
    for (int i = 0; skipped >= 0 && i < node.outputs().size(); i++) {
      declareElements(node.output(i), body.outputs().get(skipped + i).type());
    }
  }

  private void inferFromSchema(Node node, Schema schema) {
    Map<String, ElementType> bound = new HashMap<>();
    for (int i = 0; i < node.inputs().size() && !schema.inputs().isEmpty(); i++) {
      ElementType type = index.elementType(node.input(i));
      if (type != null) {
        bound.put(schema.input(i).typeVariable(), type);
      }
    }
    bound.remove("");
    for (int i = 0; i < node.outputs().size() && !schema.outputs().isEmpty(); i++) {
      Schema.Parameter formal = schema.outputs().get(Math.min(i, schema.outputs().size() - 1));
      declareElements(
          node.output(i),
          formal.types().size() == 1
              ? formal.types().iterator().next()
              : bound.get(formal.typeVariable()));
    }
  }

  private void declare(String name, Tensor value) {
    declare(
        name,
        new ValueType.OfTensor(
            value.type(), Arrays.stream(value.shape()).mapToObj(Dimension::of).toList()));
  }

  private void declare(String name, @Nullable ValueType type) {
    if (!name.isEmpty() && type instanceof ValueType.OfTensor tensor) {
      types.put(name, tensor);
    }
  }

  /** Exporters often declare an output's dimensions wrongly, so only its element type is taken. */
  private void declareElements(String name, ValueType type) {
    declareElements(name, type instanceof ValueType.OfTensor tensor ? tensor.elementType() : null);
  }

  private void declareElements(String name, @Nullable ElementType type) {
    declare(name, type == null ? null : new ValueType.OfTensor(type, null));
  }
}

package ai.rondo.internal.portable;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a node's form, which is its equivalent in standard ONNX operators, and writes it out. */
final class Forms {

  private Forms() {}

  /** Returns whether the node's operator has a form. */
  static boolean exists(Node node) {
    return exists(node.domain(), node.opType());
  }

  static boolean exists(String domain, String opType) {
    return domain.equals(Domains.RONDO)
        && List.of("SRU", "ProjectedLSTM", "WeightNorm").contains(opType);
  }

  /** Returns the form of a node that has one, after checking its attributes. */
  static Form of(Node node, GraphIndex index) {
    Schema schema = Schemas.find(Domains.RONDO, node.opType(), 1).orElseThrow();
    schema.checkArity(node);
    Optional<ElementType> known =
        Stream.concat(node.inputs().stream(), node.outputs().stream())
            .flatMap(name -> Stream.ofNullable(index.elementType(name)))
            .filter(ElementType::isFloatingPoint)
            .findFirst();
    if (Recurrence.isRecurrent(node) && known.isEmpty()) {
      throw new UnsupportedModelException(
          node.label()
              + ": the portable form needs a floating-point element type, and none is known for its"
              + " inputs");
    }
    ElementType type = known.orElse(ElementType.FLOAT);
    boolean half = Storage.isHalf(type);
    Attributes attributes = new Attributes(node.attributes(), schema.attributes());
    try {
      ElementType wide = half ? ElementType.FLOAT : type;
      Form form =
          switch (node.opType()) {
            case "SRU" -> SruForm.of(node, attributes, index, wide);
            case "ProjectedLSTM" -> ProjectedLstmForm.of(node, attributes, wide);
            default -> new WeightNormForm(attributes.getLong("axis"));
          };
      if (!attributes.unread().isEmpty()) {
        throw new InvalidModelException(
            "has no attribute " + String.join(" or ", attributes.unread()));
      }
      return half ? new WidenedForm(form, type, Recurrence.lengthsInput(node)) : form;
    } catch (InvalidModelException e) {
      throw new InvalidModelException(node.label() + ": " + e.getMessage(), e);
    }
  }

  /** Returns the nodes that compute the named outputs from the named inputs, and no others. */
  static List<Node> write(
      Form form, GraphBuilder builder, List<String> inputs, List<String> outputs) {
    List<Wire> wires = inputs.stream().map(builder::wire).toList();
    outputs.forEach(builder::wire);
    List<Wire> results = form.write(builder, wires);
    for (int i = 0; i < outputs.size(); i++) {
      if (!outputs.get(i).isEmpty()) {
        builder.output(results.get(i), ValueInfo.undeclared(outputs.get(i)));
      }
    }
    return withConstantNodes(Graphs.prune(builder.build())).nodes();
  }

  /** A function's body has no initializers. */
  private static Graph withConstantNodes(Graph graph) {
    List<Node> nodes = ConstantNodes.inPlaceOfInitializers(graph);
    nodes.replaceAll(node -> Graphs.mapSubgraphs(node, Forms::withConstantNodes));
    return graph.withInitializers(Map.of()).withNodes(nodes);
  }
}

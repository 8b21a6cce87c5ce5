package ai.rondo.internal.graph;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;

/** Reads and writes {@code Constant} nodes. */
public final class ConstantNodes {
  private ConstantNodes() {}

  /** Returns a node that gives a value this name. */
  public static Node of(String name, Tensor value) {
    return Node.of("Constant", List.of(), List.of(name))
        .withAttribute("value", Attribute.of(value));
  }

  /** Returns a graph's nodes after a Constant node for each of its initializers. */
  public static List<Node> inPlaceOfInitializers(Graph graph) {
    List<Node> nodes = new ArrayList<>();
    graph.initializers().forEach((name, value) -> nodes.add(of(name, value)));
    nodes.addAll(graph.nodes());
    return nodes;
  }

  /**
   * Returns whether a node is a Constant of numbers, rather than of a reference or a sparse tensor.
   */
  static boolean isReadable(Node node) {
    if (!node.operator().equals("Constant") || node.attributes().size() != 1) {
      return false;
    }
    Attribute value = node.attributes().values().iterator().next();
    return value instanceof Attribute.Constant
        || value instanceof Attribute.Int
        || value instanceof Attribute.Real
        || value instanceof Attribute.Ints
        || value instanceof Attribute.Reals;
  }

  public static Tensor valueOf(Node node) {
    if (node.attributes().size() != 1) {
      throw new InvalidModelException(
          node.label()
              + ": has the attributes "
              + node.attributes().keySet()
              + ", expected exactly one value");
    }
    Attribute attribute = node.attributes().values().iterator().next();
    if (attribute instanceof Attribute.Constant tensor) {
      return tensor.value();
    }
    if (attribute instanceof Attribute.Int scalar) {
      return Tensor.of(new long[] {scalar.value()});
    }
    if (attribute instanceof Attribute.Real scalar) {
      return Tensor.of(new float[] {scalar.value()});
    }
    if (attribute instanceof Attribute.Ints list) {
      return Tensor.wrap(
          list.values().stream().mapToLong(Long::longValue).toArray(), list.values().size());
    }
    if (attribute instanceof Attribute.Reals list) {
      return Tensor.wrap(
              list.values().stream().mapToDouble(Float::doubleValue).toArray(),
              list.values().size())
          .cast(ElementType.FLOAT);
    }
    if (attribute instanceof Attribute.Text scalar) {
      return Tensor.of(new String[] {scalar.value()});
    }
    if (attribute instanceof Attribute.Texts list) {
      return Tensor.of(list.values().toArray(new String[0]), list.values().size());
    }
    throw new UnsupportedModelException(
        node.label() + ": its value is not a tensor that Rondo can hold");
  }
}

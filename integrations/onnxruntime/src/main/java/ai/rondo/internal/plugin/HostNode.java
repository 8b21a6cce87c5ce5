package ai.rondo.internal.plugin;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueType;
import ai.rondo.tensor.ElementType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One of onnxruntime's nodes.
 *
 * @param handle its pointer
 * @param node its operator, wiring and attributes
 * @param version the opset that introduced its version of the operator
 * @param types the type of each value that it reads, its subgraphs' reads included
 * @param constants the pointer to each of those values that is constant
 * @param taken whether another provider has it
 */
record HostNode(
    long handle,
    Node node,
    int version,
    Map<String, ValueType> types,
    Map<String, Long> constants,
    boolean taken) {
  // OrtOpAttrType
  private static final int INT = 1;
  private static final int INTS = 2;
  private static final int FLOAT = 3;
  private static final int FLOATS = 4;
  private static final int STRING = 5;
  private static final int STRINGS = 6;

  static List<HostNode> readAll(long graph) {
    return Arrays.stream(Shim.graphNodes(graph)).mapToObj(HostNode::read).toList();
  }

  static HostNode read(long handle) {
    long[] inputs = Shim.nodeInputs(handle);
    Map<String, ValueType> types = new LinkedHashMap<>();
    Map<String, Long> constants = new LinkedHashMap<>();
    for (long[] values : List.of(inputs, Shim.nodeImplicitInputs(handle))) {
      for (long value : values) {
        if (value != 0) {
          String name = name(value);
          types.put(name, type(value));
          if (Shim.valueIsConstant(value)) {
            constants.put(name, value);
          }
        }
      }
    }
    Map<String, Attribute> attributes = new TreeMap<>();
    for (long attribute : Shim.nodeAttributes(handle)) {
      attributes.put(Shim.text(Shim.attributeName(attribute)), attribute(attribute));
    }
    Node node =
        new Node(
            Shim.text(Shim.nodeName(handle)),
            Shim.text(Shim.nodeDomain(handle)),
            Shim.text(Shim.nodeOperator(handle)),
            "",
            names(inputs),
            names(Shim.nodeOutputs(handle)),
            attributes,
            Extras.none());
    boolean taken = Shim.nodeProvider(handle).length > 0;
    return new HostNode(handle, node, Shim.nodeVersion(handle), types, constants, taken);
  }

  /** Returns the names of the values that the node depends on. */
  Set<String> reads() {
    return types.keySet();
  }

  private static List<String> names(long[] values) {
    return Arrays.stream(values).mapToObj(HostNode::name).toList();
  }

  private static String name(long value) {
    return value == 0 ? "" : Shim.text(Shim.valueName(value));
  }

  /** Leaves the shape open: onnxruntime does not hold a run to the shapes that it inferred. */
  private static ValueType type(long value) {
    long type = Shim.valueType(value);
    long tensorType = type == 0 ? 0 : Shim.typeAsTensor(type);
    Optional<ElementType> element =
        ElementType.fromOnnxCode(tensorType == 0 ? 0 : Shim.typeElement(tensorType));
    // Strings have no layout in memory that both sides share, so their nodes stay with the host.
    return element.isPresent() && element.get() != ElementType.STRING
        ? new ValueType.OfTensor(element.get(), null)
        : new ValueType.Undeclared();
  }

  private static Attribute attribute(long handle) {
    int type = Shim.attributeType(handle);
    if (type < INT || type > STRINGS) {
      return new Attribute.Unsupported("a tensor, graph or type", Extras.none());
    }
    byte[] bytes = Shim.attributeValue(handle, type);
    ByteBuffer numbers = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    return switch (type) {
      case INT -> Attribute.of(numbers.getLong());
      case FLOAT -> Attribute.of(numbers.getFloat());
      case STRING -> Attribute.of(Shim.text(bytes));
      case INTS ->
          new Attribute.Ints(
              Stream.generate(numbers::getLong).limit(bytes.length / Long.BYTES).toList());
      case FLOATS ->
          new Attribute.Reals(
              Stream.generate(numbers::getFloat).limit(bytes.length / Float.BYTES).toList());
      default -> {
        List<String> parts = List.of(Shim.text(bytes).split("\0", -1));
        yield new Attribute.Texts(parts.subList(0, parts.size() - 1));
      }
    };
  }
}

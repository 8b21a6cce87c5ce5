package ai.rondo.internal.plugin;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads the attributes of onnxruntime's nodes. */
final class HostAttributes {
  // OrtOpAttrType
  private static final int INT = 1;
  private static final int INTS = 2;
  private static final int FLOAT = 3;
  private static final int FLOATS = 4;
  private static final int STRING = 5;
  private static final int STRINGS = 6;
  private static final int GRAPH = 7;
  private static final int TENSOR = 8;

  private HostAttributes() {}

  /** Returns all of a node's attributes but its subgraphs. */
  static Map<String, Attribute> of(long node) {
    Map<String, Attribute> attributes = new TreeMap<>();
    for (long attribute : Shim.nodeAttributes(node)) {
      String name = Shim.text(Shim.attributeName(attribute));
      int kind = (int) Shim.attributeKind(attribute);
      if (kind == TENSOR) {
        attributes.put(name, tensor(name, attribute));
      } else if (kind >= INT && kind <= STRINGS) {
        attributes.put(name, plain(kind, Shim.attributeValue(attribute, kind)));
      } else if (kind != GRAPH) {
        throw new UnsupportedModelException("onnxruntime does not show the attribute " + name);
      }
    }
    return attributes;
  }

  private static Attribute tensor(String name, long attribute) {
    long tensor = Shim.attributeTensor(attribute);
    try {
      return Attribute.of(new HostTensor(name).at(tensor).toTensor());
    } finally {
      Shim.release(tensor);
    }
  }

  private static Attribute plain(int kind, byte[] bytes) {
    ByteBuffer numbers = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    return switch (kind) {
      case INT -> Attribute.of(numbers.getLong());
      case FLOAT -> Attribute.of(numbers.getFloat());
      case STRING -> Attribute.of(new String(bytes, StandardCharsets.UTF_8));
      case INTS ->
          new Attribute.Ints(
              Stream.generate(numbers::getLong).limit(bytes.length / Long.BYTES).toList());
      case FLOATS ->
          new Attribute.Reals(
              Stream.generate(numbers::getFloat).limit(bytes.length / Float.BYTES).toList());
      default -> {
        List<String> parts = List.of(new String(bytes, StandardCharsets.UTF_8).split("\0", -1));
        yield new Attribute.Texts(parts.subList(0, parts.size() - 1));
      }
    };
  }
}

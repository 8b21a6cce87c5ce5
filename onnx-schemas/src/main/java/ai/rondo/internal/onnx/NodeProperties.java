package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Node;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads the metadata that exporters leave on a node, which its extras carry along encoded. */
public final class NodeProperties {
  private NodeProperties() {}

  /** Returns a node's properties. Running needs none of them, so a damaged one ends the list. */
  public static Map<String, String> of(Node node) {
    Map<String, String> properties = new LinkedHashMap<>();
    MessageReader in = new MessageReader(RawFields.of(node.extras()).fields().toByteArray());
    try {
      while (in.next()) {
        if (in.field() == Fields.NodeProto.METADATA_PROPS) {
          Entries.readProperty(in.message(), properties);
        }
      }
      return properties;
    } catch (InvalidDataException damaged) {
      return properties;
    }
  }
}

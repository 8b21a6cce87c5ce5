package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import com.google.protobuf.ByteString;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Reads the metadata that exporters leave on nodes, graphs and values, which the extras carry along
 * encoded. Running needs none of it, so a damaged property ends its list.
 */
public final class Annotations {
  private Annotations() {}

  /** Returns a node's properties. */
  public static Map<String, String> of(Node node) {
    return read(RawFields.of(node.extras()).fields(), Fields.NodeProto.METADATA_PROPS);
  }

  /** Returns a graph's properties. */
  public static Map<String, String> of(Graph graph) {
    return read(RawFields.of(graph.extras()).fields(), Fields.GraphProto.METADATA_PROPS);
  }

  /** Returns one property of each of a graph's inner values that has it, by the value's name. */
  public static Map<String, String> ofValues(Graph graph, String key) {
    Map<String, String> found = new HashMap<>();
    MessageReader in = new MessageReader(RawFields.of(graph.extras()).fields().toByteArray());
    try {
      while (in.next()) {
        if (in.field() == Fields.GraphProto.VALUE_INFO) {
          MessageReader value = in.message();
          String name = "";
          Map<String, String> properties = new HashMap<>();
          while (value.next()) {
            if (value.field() == Fields.ValueInfoProto.NAME) {
              name = value.text();
            } else if (value.field() == Fields.ValueInfoProto.METADATA_PROPS) {
              Entries.readProperty(value.message(), properties);
            }
          }
          found.compute(name, (same, earlier) -> properties.get(key));
        }
      }
      return found;
    } catch (InvalidDataException damaged) {
      return found;
    }
  }

  private static Map<String, String> read(ByteString fields, int field) {
    Map<String, String> properties = new LinkedHashMap<>();
    MessageReader in = new MessageReader(fields.toByteArray());
    try {
      while (in.next()) {
        if (in.field() == field) {
          Entries.readProperty(in.message(), properties);
        }
      }
      return properties;
    } catch (InvalidDataException damaged) {
      return properties;
    }
  }
}

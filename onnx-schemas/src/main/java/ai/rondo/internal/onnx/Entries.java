package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.onnx.Fields.OperatorSetIdProto;
import ai.rondo.internal.onnx.Fields.StringStringEntryProto;
import java.util.Map;

/** The two kinds of key and value in a model: properties and opset imports. */
final class Entries {
  private Entries() {}

  /** Reads a domain, giving the standard one its short name. */
  static String domain(MessageReader in) {
    String domain = in.name();
    return domain.equals("ai.onnx") ? "" : domain;
  }

  static void readProperty(MessageReader in, Map<String, String> properties) {
    String key = "";
    String value = "";
    while (in.next()) {
      if (in.field() == StringStringEntryProto.KEY) {
        key = in.text();
      } else if (in.field() == StringStringEntryProto.VALUE) {
        value = in.text();
      }
    }
    properties.put(key, value);
  }

  static void writeProperties(MessageWriter out, int field, Map<String, String> properties) {
    for (Map.Entry<String, String> property : properties.entrySet()) {
      MessageWriter entry = new MessageWriter();
      entry.text(StringStringEntryProto.KEY, property.getKey());
      entry.text(StringStringEntryProto.VALUE, property.getValue());
      out.bytes(field, entry.finish());
    }
  }

  /** Reads an import. Of several for one domain the highest counts, as ONNX has it. */
  static void readOpset(MessageReader in, Map<String, Integer> opsets) {
    String domain = "";
    long version = 0;
    while (in.next()) {
      if (in.field() == OperatorSetIdProto.DOMAIN) {
        domain = domain(in);
      } else if (in.field() == OperatorSetIdProto.VERSION) {
        version = in.integer();
      }
    }
    if (version < 0 || version > Integer.MAX_VALUE) {
      throw new InvalidDataException(
          "domain \""
              + domain
              + "\" is imported at opset "
              + version
              + ", expected a small positive number");
    }
    opsets.put(domain, Math.max((int) version, opsets.getOrDefault(domain, 0)));
  }

  static void writeOpsets(MessageWriter out, int field, Map<String, Integer> opsets) {
    for (Map.Entry<String, Integer> opset : opsets.entrySet()) {
      MessageWriter entry = new MessageWriter();
      entry.text(OperatorSetIdProto.DOMAIN, opset.getKey());
      entry.integer(OperatorSetIdProto.VERSION, opset.getValue());
      out.bytes(field, entry.finish());
    }
  }
}

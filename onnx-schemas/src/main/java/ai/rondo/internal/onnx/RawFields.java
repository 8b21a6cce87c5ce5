package ai.rondo.internal.onnx;

import ai.rondo.graph.Extras;
import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Map;

/**
 * Encoded protobuf fields, kept for writing back.
 *
 * @param fields the message's own fields, with their tags
 * @param children those of named parts that have no extras of their own, such as attributes
 * @param unsupported what the fields hold that a run would need
 */
public record RawFields(
    ByteString fields, Map<String, RawFields> children, List<String> unsupported)
    implements Extras {
  public static final RawFields NONE = new RawFields(ByteString.EMPTY, Map.of(), List.of());

  /** Returns a copy of encoded fields. */
  static RawFields copyOf(ByteString fields) {
    return new RawFields(ByteString.copyFrom(fields.asReadOnlyByteBuffer()), Map.of(), List.of());
  }

  static RawFields of(Extras extras) {
    return extras instanceof RawFields raw ? raw : NONE;
  }

  RawFields child(String name) {
    return children.getOrDefault(name, NONE);
  }

  /** Adds these fields to a message's children, unless there are none. */
  void addTo(Map<String, RawFields> parent, String name) {
    if (!fields.isEmpty() || !children.isEmpty()) {
      parent.put(name, this);
    }
  }
}

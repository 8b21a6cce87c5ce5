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
}

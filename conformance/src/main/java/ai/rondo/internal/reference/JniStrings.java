package ai.rondo.internal.reference;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;

/**
 * onnxruntime's Java API passes strings in JNI's encoding as if that were UTF-8. The two differ for
 * the character zero and for those beyond U+FFFF, such as emoji, so it garbles them.
 */
public final class JniStrings {
  private JniStrings() {}

  /** Returns whether a value has a string that the API would garble. */
  static boolean wouldGarble(Value value) {
    return strings(value).anyMatch(JniStrings::wouldGarble);
  }

  private static boolean wouldGarble(String text) {
    return text.codePoints().anyMatch(c -> c == 0 || !Character.isBmpCodePoint(c));
  }

  /**
   * Refuses outputs that may be garbled. The first byte of such a character comes out as a letter
   * from ð to ô, which is suspect only if the model or its inputs have such a character at all.
   */
  public static void checkOutputs(
      Model model, Map<String, ? extends Value> inputs, Map<String, ? extends Value> outputs) {
    outputs.forEach(
        (name, value) -> {
          if (strings(value).flatMapToInt(String::chars).anyMatch(c -> c >= 0xF0 && c <= 0xF4)
              && (inputs.values().stream().anyMatch(JniStrings::wouldGarble)
                  || wouldGarble(model.graph()))) {
            throw new UnsupportedModelException(
                "output \""
                    + name
                    + "\" may hold emoji or the like, which onnxruntime's Java API garbles");
          }
        });
  }

  private static Stream<String> strings(Value value) {
    if (value.type() != ElementType.STRING) {
      return Stream.empty();
    }
    return value instanceof TensorSequence sequence
        ? sequence.tensors().stream().flatMap(JniStrings::strings)
        : Arrays.stream(((Tensor) value).toStringArray());
  }

  /** Returns whether a graph has such a string, in a constant or an attribute, at any depth. */
  private static boolean wouldGarble(Graph graph) {
    return graph.initializers().values().stream().anyMatch(JniStrings::wouldGarble)
        || graph.nodes().stream()
            .flatMap(node -> node.attributes().values().stream())
            .anyMatch(JniStrings::wouldGarble);
  }

  private static boolean wouldGarble(Attribute attribute) {
    return (attribute instanceof Attribute.Text text && wouldGarble(text.value()))
        || (attribute instanceof Attribute.Texts texts
            && wouldGarble(String.join("", texts.values())))
        || (attribute instanceof Attribute.Body body && wouldGarble(body.value()))
        || (attribute instanceof Attribute.Constant constant && wouldGarble(constant.value()));
  }
}

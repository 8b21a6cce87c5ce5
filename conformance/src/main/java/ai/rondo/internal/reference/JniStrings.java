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
                  || strings(model.graph()).anyMatch(JniStrings::wouldGarble))) {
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

  private static Stream<String> strings(Graph graph) {
    return Stream.concat(
        graph.initializers().values().stream().flatMap(JniStrings::strings),
        graph.nodes().stream()
            .flatMap(node -> node.attributes().values().stream())
            .flatMap(JniStrings::strings));
  }

  private static Stream<String> strings(Attribute attribute) {
    if (attribute instanceof Attribute.Text text) {
      return Stream.of(text.value());
    }
    if (attribute instanceof Attribute.Texts texts) {
      return texts.values().stream();
    }
    if (attribute instanceof Attribute.Body body) {
      return strings(body.value());
    }
    return attribute instanceof Attribute.Constant constant
        ? strings(constant.value())
        : Stream.empty();
  }
}

package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.TensorSequence;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Keeps one run's strings, and the tensors of its sequences, from living on in an idle workspace.
 */
final class HeldSequences {
  private static final Map<ElementType, TensorSequence> EMPTY =
      Arrays.stream(ElementType.values())
          .collect(Collectors.toMap(type -> type, type -> new TensorSequence(type, List.of())));

  private HeldSequences() {}

  /**
   * Empties those of the buffers that are sequences or strings. Each keeps its type, as guards
   * expect.
   */
  static void forget(List<Buffer> buffers) {
    for (int i = 0; i < buffers.size(); i++) {
      forget(buffers.get(i));
    }
  }

  static void forget(Buffer buffer) {
    if (buffer.isSequence()) {
      buffer.assign(Objects.requireNonNull(EMPTY.get(buffer.type())));
    } else if (buffer.array() instanceof String[] strings) {
      Arrays.fill(strings, "");
    }
  }

  /**
   * Gives a sequence that outlasts runs a list of its own. An appended list shares its array with
   * the lists that extend it, and would thus keep what a later run appends.
   */
  static void detach(Buffer buffer) {
    if (buffer.isSequence() && !buffer.isAbsent()) {
      buffer.assign(
          new TensorSequence(buffer.type(), new ArrayList<>(buffer.sequence().tensors())));
    }
  }
}

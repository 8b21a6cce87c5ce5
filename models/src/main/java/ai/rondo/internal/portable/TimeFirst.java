package ai.rondo.internal.portable;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.internal.rewrite.Scope;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns a batch-first RNN, GRU or LSTM into a time-first one between Transposes. */
final class TimeFirst {
  private static final Set<String> OPERATORS = Set.of("RNN", "GRU", "LSTM");
  private static final Set<Integer> BATCH_FIRST_INPUTS = Set.of(0, 5, 6);

  private TimeFirst() {}

  /** Returns whether the node is a standard recurrent one with {@code layout=1}. */
  static boolean isNeeded(Node node) {
    Attribute layout = node.attributes().get("layout");
    return OPERATORS.contains(node.operator())
        && (Attribute.of(1).equals(layout) || layout instanceof Attribute.Reference);
  }

  /** Returns the node with the hidden_size that other runtimes insist on, if R's shape tells it. */
  static Node withHiddenSize(Node node, Scope scope) {
    if (!OPERATORS.contains(node.operator()) || node.attributes().containsKey("hidden_size")) {
      return node;
    }
    return scope
        .dimension(node.input(2), 2, 3)
        .map(size -> node.withAttribute("hidden_size", Attribute.of(size)))
        .orElse(node);
  }

  /** Returns the nodes that replace a batch-first one. */
  static List<Node> lower(Node node, GraphBuilder builder) {
    List<String> inputs = new ArrayList<>();
    for (int i = 0; i < node.inputs().size(); i++) {
      String input = node.input(i);
      inputs.add(
          input.isEmpty() || !BATCH_FIRST_INPUTS.contains(i)
              ? input
              : builder.wire(input).transpose(1, 0, 2).name());
    }
    List<String> outputs =
        node.outputs().stream()
            .map(name -> name.isEmpty() ? name : builder.freshName(name + "_time_first"))
            .toList();
    Map<String, Attribute> attributes = new LinkedHashMap<>(node.attributes());
    attributes.remove("layout");
    builder.add(node.withInputs(inputs).withOutputs(outputs).withAttributes(attributes));
    for (int i = 0; i < outputs.size(); i++) {
      if (!outputs.get(i).isEmpty()) {
        builder.add(
            Node.of("Transpose", List.of(outputs.get(i)), List.of(node.output(i)))
                .withAttribute(
                    "perm", i == 0 ? Attribute.ints(2, 0, 1, 3) : Attribute.ints(1, 0, 2)));
      }
    }
    return builder.build().nodes();
  }
}

package ai.rondo.internal.portable;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Recurrence;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Rewrites RNN, GRU and LSTM nodes that are valid, but that onnxruntime refuses. */
final class RecurrentNodes {

  private static final List<String> ACTIVATIONS =
      List.of(
          "Relu",
          "Tanh",
          "Sigmoid",
          "Affine",
          "LeakyRelu",
          "ThresholdedRelu",
          "ScaledTanh",
          "HardSigmoid",
          "Elu",
          "Softsign",
          "Softplus");
  private static final Set<Integer> BATCH_FIRST_INPUTS = Set.of(0, 5, 6);

  private RecurrentNodes() {}

  /** Returns the fixed size of one axis of a value that has the given rank. */
  static Optional<Long> fixedSize(GraphIndex index, String value, int axis, int rank) {
    List<Dimension> shape = index.shape(value);
    return shape != null && shape.size() == rank && shape.get(axis).isFixed()
        ? Optional.of(shape.get(axis).size())
        : Optional.empty();
  }

  /** Returns whether the node is a standard recurrent one with {@code layout=1}. */
  static boolean isBatchFirst(Node node) {
    Attribute layout = node.attributes().get("layout");
    return Recurrence.isStandard(node)
        && (Attribute.of(1).equals(layout) || layout instanceof Attribute.Reference);
  }

  /**
   * Returns a recurrent node as other runtimes insist on it: with hidden_size, if R's shape tells
   * it, and with its activations in the specification's letter case.
   */
  static Node spelledOut(Node node, GraphIndex index) {
    if (!Recurrence.isStandard(node)) {
      return node;
    }
    Map<String, Attribute> attributes = new LinkedHashMap<>(node.attributes());
    fixedSize(index, node.input(2), 2, 3)
        .ifPresent(size -> attributes.putIfAbsent("hidden_size", Attribute.of(size)));
    if (attributes.get("activations") instanceof Attribute.Texts given) {
      List<String> names = new ArrayList<>(given.values());
      names.replaceAll(
          name -> ACTIVATIONS.stream().filter(name::equalsIgnoreCase).findFirst().orElse(name));
      attributes.put("activations", new Attribute.Texts(names));
    }
    return node.withAttributes(attributes);
  }

  /** Returns a batch-first node as a time-first one between Transposes. */
  static List<Node> timeFirst(Node node, GraphBuilder builder) {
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

package ai.rondo.internal.cases;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds nodes that draw random numbers, on which no two runtimes need agree. */
public final class Randomness {
  private static final Set<String> GENERATORS =
      Set.of(
          "Bernoulli",
          "Multinomial",
          "RandomNormal",
          "RandomNormalLike",
          "RandomUniform",
          "RandomUniformLike");

  private Randomness() {}

  /** Returns a node that is known to draw random numbers, given these inputs. */
  public static Optional<Node> source(Graph graph, Map<String, ? extends Value> inputs) {
    Map<String, Value> known = new HashMap<>(graph.initializers());
    known.putAll(inputs);
    for (Node node : graph.nodes()) {
      if (node.attributes().get("value") instanceof Attribute.Constant constant
          && node.operator().equals("Constant")) {
        known.put(node.output(0), constant.value());
      }
      if (GENERATORS.contains(node.operator()) || drops(node, known)) {
        return Optional.of(node);
      }
    }
    return Optional.empty();
  }

  private static boolean drops(Node node, Map<String, Value> known) {
    return node.operator().equals("Dropout")
        && isNonZero(known.get(node.input(2)))
        && (node.input(1).isEmpty() || isNonZero(known.get(node.input(1))));
  }

  private static boolean isNonZero(@Nullable Value value) {
    return value instanceof Tensor tensor && tensor.size() == 1 && tensor.toBooleanArray()[0];
  }
}

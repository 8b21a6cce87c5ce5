package ai.rondo.internal.inspect;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a model holds, subgraphs and functions included.
 *
 * @param operators how many nodes use each operator, by name
 * @param parameters the floating-point elements in initializers and tensor attributes
 * @param bytes the size of every stored tensor, as in a file
 */
public record Census(Map<String, Integer> operators, long parameters, long bytes) {
  /** Counts a model, whether or not Rondo can run it. */
  public static Census of(Model model) {
    List<Node> roots = new ArrayList<>(model.graph().nodes());
    model.functions().forEach(function -> roots.addAll(function.nodes()));
    Map<String, Integer> operators = new TreeMap<>();
    List<Tensor> stored = new ArrayList<>(model.graph().initializers().values());
    for (Node node : Graphs.allNodes(model.graph().withNodes(roots))) {
      operators.merge(node.operator(), 1, Integer::sum);
      for (Attribute attribute : node.attributes().values()) {
        if (attribute instanceof Attribute.Constant constant) {
          stored.add(constant.value());
        } else if (attribute instanceof Attribute.Body body) {
          stored.addAll(body.value().initializers().values());
        }
      }
    }
    return new Census(
        operators,
        stored.stream()
            .filter(tensor -> tensor.type().isFloatingPoint())
            .mapToLong(Tensor::size)
            .sum(),
        stored.stream().mapToLong(Census::bytes).sum());
  }

  private static long bytes(Tensor tensor) {
    return tensor.type() == ElementType.STRING
        ? Arrays.stream(tensor.toStringArray())
            .mapToLong(text -> text.getBytes(StandardCharsets.UTF_8).length)
            .sum()
        : (long) tensor.size() * tensor.type().bytes();
  }
}

package ai.rondo.internal.graph;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Moves out of a loop what is the same on every trip. Keras hands its weights from trip to trip
 * unchanged, and PyTorch slices the whole input before it picks one step. Seen from outside, the
 * first are plain weights, and the second has one gradient in place of one for each trip.
 */
public final class LoopInvariants {
  /** The operator that a backward pass numbers a tensor's elements with. */
  private static final String POSITIONS = Domains.own("Positions");

  /** These accept tensors of any size, so they can run although the loop makes no trip. */
  private static final Set<String> MOVABLE =
      Set.of("Cast", "Identity", "Slice", "Transpose", "Unsqueeze", POSITIONS);

  private final int opset;
  private final Predicate<Node> chosen;

  /**
   * Prepares the rewrite of graphs whose nodes are in order and whose names are unique.
   *
   * @param chosen tells the loops to rewrite
   */
  public LoopInvariants(int opset, Predicate<Node> chosen) {
    this.opset = opset;
    this.chosen = chosen;
  }

  /** Returns a graph with its loops, at every depth, rewritten. */
  public Graph hoisted(Graph graph) {
    Moved result = new Moved(new ArrayList<>(), new LinkedHashMap<>(graph.initializers()));
    for (Node given : graph.nodes()) {
      Node node = Graphs.mapSubgraphs(given, this::hoisted);
      Iteration loop = Iteration.of(node, opset).filter(any -> chosen.test(given)).orElse(null);
      if (loop != null) {
        Graph body = uncarried(loop.body(), loop.unchanged());
        node = loop.withBody(moveOut(body, MOVABLE, Set.of(), result)).node();
      }
      result.nodes.add(node);
    }
    return graph.withNodes(result.nodes).withInitializers(result.initializers);
  }

  /** What stands in the graph around a loop. */
  private record Moved(List<Node> nodes, Map<String, Tensor> initializers) {}

  /**
   * Lets the body of a Loop or a Scan read, as a constant, a constant that it only hands from trip
   * to trip, so that such a weight is packed once. Returns null if the node has none.
   */
  public static @Nullable Node withConstantsUncarried(Node node, GraphIndex index) {
    Iteration loop = Iteration.of(node, index.opset("")).orElse(null);
    if (loop == null) {
      return null;
    }
    Map<String, Iteration.Carried> constants = loop.unchanged();
    constants.values().removeIf(value -> index.constant(value.initial()) == null);
    return constants.isEmpty() ? null : loop.withBody(uncarried(loop.body(), constants)).node();
  }

  /**
   * Returns a body that reads some carried values from outside. It keeps all its ports.
   *
   * @param unchanged values that the body only hands on, by each name that it has for them
   */
  private static Graph uncarried(Graph body, Map<String, Iteration.Carried> unchanged) {
    Map<String, String> outside = new HashMap<>();
    unchanged.forEach((name, value) -> outside.put(name, value.initial()));
    List<Node> nodes = new ArrayList<>();
    for (Node node : body.nodes()) {
      if (!unchanged.containsKey(node.output(0))) {
        nodes.add(Renaming.of(node, outside));
      }
    }
    // Giving back the input itself spares each trip a copy.
    List<ValueInfo> outputs = new ArrayList<>();
    for (ValueInfo output : body.outputs()) {
      Iteration.Carried value = unchanged.get(output.name());
      outputs.add(value == null ? output : ValueInfo.of(value.before(), output.type()));
    }
    return body.withNodes(nodes).withOutputs(outputs);
  }

  /**
   * Returns a graph without the nodes that it has moved out.
   *
   * @param outerVarying the values of the graphs between this one and the loop's outside
   */
  private Graph moveOut(Graph graph, Set<String> operators, Set<String> outerVarying, Moved moved) {
    Set<String> varying = new HashSet<>(outerVarying);
    varying.addAll(Graphs.names(graph.inputs()));
    Map<String, Tensor> constants = new LinkedHashMap<>(graph.initializers());
    List<Node> kept = new ArrayList<>();
    for (Node node : graph.nodes()) {
      if (operators.contains(node.operator()) && Collections.disjoint(varying, node.inputs())) {
        for (String input : node.inputs()) {
          Tensor constant = constants.remove(input);
          if (constant != null) {
            moved.initializers.put(input, constant);
          }
        }
        moved.nodes.add(node);
        continue;
      }
      Node result = node;
      if (node.operator().equals("If")) {
        // A branch may hold a node that only suits its condition, so only positions leave it.
        Set<String> local = new HashSet<>(varying);
        local.addAll(constants.keySet());
        result =
            Graphs.mapSubgraphs(node, branch -> moveOut(branch, Set.of(POSITIONS), local, moved));
      }
      node.outputs().stream().filter(output -> !output.isEmpty()).forEach(varying::add);
      kept.add(result);
    }
    return graph.withNodes(kept).withInitializers(constants);
  }
}

package ai.rondo.internal.graph;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Moves out of a loop what is the same on every trip. Keras hands its weights from trip to trip
 * unchanged, and PyTorch slices the whole input before it picks one step. Seen from outside, the
 * first are plain weights, and the second has one gradient in place of one for each trip.
 */
public final class LoopInvariants {
  /** The operator that a backward pass numbers a tensor's elements with. */
  private static final String POSITIONS = "ai.rondo::Positions";

  /** These accept tensors of any size, so they can run although the loop makes no trip. */
  private static final Set<String> MOVABLE =
      Set.of("Cast", "Identity", "Slice", "Transpose", "Unsqueeze", POSITIONS);

  private final int opset;
  private final UnaryOperator<String> freshName;
  private final Predicate<Node> chosen;

  /**
   * Prepares the rewrite of graphs whose nodes are in order and whose names are unique.
   *
   * @param freshName makes up a name that is not in use
   * @param chosen tells the loops to rewrite
   */
  public LoopInvariants(int opset, UnaryOperator<String> freshName, Predicate<Node> chosen) {
    this.opset = opset;
    this.freshName = freshName;
    this.chosen = chosen;
  }

  /** Returns a graph with its loops, at every depth, rewritten. */
  public Graph hoisted(Graph graph) {
    Moved result = new Moved(new ArrayList<>(), new LinkedHashMap<>(graph.initializers()));
    for (Node given : graph.nodes()) {
      Node node = Graphs.mapSubgraphs(given, this::hoisted);
      Iteration loop = Iteration.of(node, opset).filter(any -> chosen.test(given)).orElse(null);
      if (loop != null) {
        node = loop.withBody(moveOut(uncarried(loop), MOVABLE, Set.of(), result)).node();
      }
      result.nodes.add(node);
    }
    return graph.withNodes(result.nodes).withInitializers(result.initializers);
  }

  /** What stands in the graph around a loop. */
  private record Moved(List<Node> nodes, Map<String, Tensor> initializers) {}

  /** Returns a body that reads from outside each value which it only passes on. */
  private Graph uncarried(Iteration loop) {
    Graph body = loop.body();
    Map<String, Iteration.Carried> unchanged = loop.unchanged();
    List<ValueInfo> inputs = new ArrayList<>(body.inputs());
    List<ValueInfo> outputs = new ArrayList<>(body.outputs());
    List<Node> nodes = new ArrayList<>();
    int firstOutput = outputs.size() - loop.carriedCount() - loop.stacked().size();
    for (Iteration.Carried value : loop.carried()) {
      if (unchanged.containsKey(value.before())) {
        ValueInfo passed = ValueInfo.undeclared(freshName.apply(value.before()));
        inputs.set(value.input(), passed);
        outputs.set(firstOutput + value.output(), passed);
        nodes.add(Node.of("Identity", List.of(value.initial()), List.of(value.before())));
      }
    }
    nodes.addAll(body.nodes());
    return body.withInputs(inputs).withOutputs(outputs).withNodes(nodes);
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

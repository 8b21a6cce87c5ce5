package ai.rondo.internal.trainer;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Tells weights from other constants by what they are used for. ONNX doesn't mark them, and an
 * epsilon, an exponent, a running mean or a zero initial state must not be trained.
 */
final class WeightRoles {

  private static final Set<String> ARITHMETIC = Set.of("Add", "Div", "Mul", "Sub");

  private final Map<String, Tensor> constants;
  private final Set<String> learned = new HashSet<>();
  private final Set<String> states = new HashSet<>();
  private final Set<String> products = new HashSet<>();

  /** For each value that only reshapes, slices or joins constants, the names of those constants. */
  private final Map<String, Set<String>> origins = new HashMap<>();

  private WeightRoles(Map<String, Tensor> constants) {
    this.constants = constants;
    constants.keySet().forEach(name -> origins.put(name, Set.of(name)));
  }

  /** Returns which of the constants of a normalized graph are weights. */
  static Set<String> learned(Graph graph, Map<String, Tensor> constants) {
    WeightRoles roles = new WeightRoles(constants);
    roles.visit(graph);
    roles.learned.removeAll(roles.states);
    return roles.learned;
  }

  /** Returns which of the constants of a normalized graph are recurrent nodes' initial states. */
  static Set<String> initialStates(Graph graph, Map<String, Tensor> constants) {
    WeightRoles roles = new WeightRoles(constants);
    roles.visit(graph);
    for (Node node : Graphs.allNodes(graph)) {
      for (int state = 0;
          (Recurrence.isRecurrent(node) || Recurrence.takesPast(node))
              && state < Recurrence.states(node).size();
          state++) {
        roles.states.addAll(roles.originsOf(node.input(Recurrence.initialInput(node, state))));
      }
    }
    return roles.states;
  }

  /** Returns whether a node takes a running mean or variance at this input. */
  static boolean isStatistic(Node node, int input) {
    return node.operator().equals("BatchNormalization") && input >= 3;
  }

  private void visit(Graph graph) {
    for (Node node : graph.nodes()) {
      Iteration.of(node, Schemas.MAX_OPSET).stream()
          .flatMap(loop -> loop.scanned().stream())
          .filter(input -> origins.containsKey(input.whole()))
          .forEach(input -> origins.put(input.slice(), originsOf(input.whole())));
      Graphs.subgraphs(node).forEach(this::visit);
      String operator = node.operator();
      Description.of(node).weights().forEach(input -> learned.addAll(originsOf(node.input(input))));
      if (operator.equals("MatMul") || operator.equals("Gemm")) {
        // In an unrolled cell, the zeros that the weights multiply are its initial state.
        originsOf(node.input(0)).stream().filter(this::isZero).forEach(states::add);
      }
      if (operator.equals("MatMul")
          || operator.equals("Conv")
          || operator.equals("ConvTranspose")) {
        products.add(node.output(0));
      } else if (ARITHMETIC.contains(operator)) {
        arithmetic(node);
      } else if (Description.of(node).rearranges() && !operator.equals("Gather")) {
        // What Gather picks is a layer's output, and its table was noted above.
        passOn(node, List.of(node.input(0)));
      } else if (operator.equals("Concat")) {
        passOn(node, node.inputs());
      }
    }
  }

  /**
   * In element-wise arithmetic, a vector is a bias or a gain. A single number is a fixed setting
   * such as an epsilon, unless it is added to the result of a MatMul or a convolution.
   */
  private void arithmetic(Node node) {
    for (int input = 0; input < 2; input++) {
      boolean bias = node.opType().equals("Add") && products.contains(node.input(1 - input));
      for (String name : originsOf(node.input(input))) {
        Tensor value = Objects.requireNonNull(constants.get(name));
        if (value.size() > 1 || (bias && value.shape().length > 0)) {
          learned.add(name);
        }
      }
    }
  }

  private void passOn(Node node, List<String> inputs) {
    if (origins.keySet().containsAll(inputs)) {
      Set<String> all = new HashSet<>();
      inputs.forEach(input -> all.addAll(originsOf(input)));
      node.outputs().stream()
          .filter(output -> !output.isEmpty())
          .forEach(output -> origins.put(output, all));
    } else if (products.contains(node.input(0))) {
      products.add(node.output(0));
    }
  }

  private boolean isZero(String constant) {
    return Parameter.sumOfSquares(Objects.requireNonNull(constants.get(constant))) == 0;
  }

  private Set<String> originsOf(String value) {
    return origins.getOrDefault(value, Set.of());
  }
}

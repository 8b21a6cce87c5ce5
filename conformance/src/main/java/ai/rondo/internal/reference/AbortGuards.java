package ai.rondo.internal.reference;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Functions;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * onnxruntime aborts the process on a GRU with no steps and on a GRU or LSTM with an empty batch.
 * Such an input may be computed anywhere, even in a loop, so the check is put into the graph: each
 * of those nodes first gathers an index that is out of range just when its input is empty.
 *
 * <p>It also aborts on a BatchNormalization whose later outputs have empty names, so those go.
 */
public final class AbortGuards {
  /** Starts the name of each node that may fail on purpose. */
  static final String MARK = "rondo_abort_guard";

  private final Names names = new Names();

  private AbortGuards() {}

  /** Returns a model that gives the same answers, but fails cleanly instead of aborting. */
  public static Model insert(Model model) {
    AbortGuards guards = new AbortGuards();
    guards.names.reserveAll(model.graph());
    model.functions().forEach(f -> guards.names.reserveAll(model.graph().withNodes(f.nodes())));
    return Functions.mapBodies(model, guards::guard).withGraph(guards.guard(model.graph()));
  }

  private Graph guard(Graph graph) {
    return graph.withNodes(guard(graph.nodes()));
  }

  private List<Node> guard(List<Node> nodes) {
    List<Node> guarded = new ArrayList<>();
    for (Node node : nodes) {
      boolean gru = node.opType().equals("GRU");
      if ((gru || node.opType().equals("LSTM"))
          && (node.domain().isEmpty() || node.domain().equals("ai.onnx"))
          && !node.input(0).isEmpty()) {
        List<String> inputs = new ArrayList<>(node.inputs());
        inputs.set(0, checked(node.input(0), gru, guarded));
        guarded.add(node.withInputs(inputs));
      } else if (node.operator().equals("BatchNormalization")
          && node.outputs().stream().skip(1).allMatch(String::isEmpty)) {
        guarded.add(node.withOutputs(List.of(node.output(0))));
      } else {
        guarded.add(Graphs.mapSubgraphs(node, this::guard));
      }
    }
    return guarded;
  }

  /** Adds nodes that pass X [T,N,I] through. They mean the same at every opset from 7. */
  private String checked(String x, boolean needsSteps, List<Node> nodes) {
    String zero = constant(Tensor.of(new long[] {0}), nodes);
    String shape = add("Shape", Map.of(), nodes, x);
    String count =
        add("Gather", Map.of(), nodes, shape, constant(Tensor.of(new long[] {1}), nodes));
    if (needsSteps) {
      count = add("Mul", Map.of(), nodes, count, add("Gather", Map.of(), nodes, shape, zero));
    }
    String empty = add("Equal", Map.of(), nodes, count, zero);
    String index =
        add("Cast", Map.of("to", Attribute.of(ElementType.INT64.onnxCode())), nodes, empty);
    String keepAll = constant(Tensor.of(new long[3], 1, 3), nodes);
    return add("Reshape", Map.of(), nodes, x, add("Gather", Map.of(), nodes, keepAll, index));
  }

  private String constant(Tensor value, List<Node> nodes) {
    return add("Constant", Map.of("value", Attribute.of(value)), nodes);
  }

  private String add(
      String operator, Map<String, Attribute> attributes, List<Node> nodes, String... inputs) {
    String name = names.fresh(MARK);
    nodes.add(
        Node.of(operator, List.of(inputs), List.of(name))
            .withName(name)
            .withAttributes(attributes));
    return name;
  }
}

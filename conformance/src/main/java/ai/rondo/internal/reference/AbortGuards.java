package ai.rondo.internal.reference;

import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.Functions;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;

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

  private final GraphBuilder names;

  private AbortGuards(Model model) {
    List<Node> all = new ArrayList<>(model.graph().nodes());
    model.functions().forEach(function -> all.addAll(function.nodes()));
    names = Names.builderBeside(model.withGraph(model.graph().withNodes(all)));
  }

  /** Returns a model that gives the same answers, but fails cleanly instead of aborting. */
  public static Model insert(Model model) {
    AbortGuards guards = new AbortGuards(model);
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
    GraphBuilder graph = names.subgraph(MARK);
    Emitter ops = new Emitter(graph);
    Wire shape = ops.shape(graph.wire(x));
    Wire rows = ops.select(shape, 1);
    Wire count = needsSteps ? rows.mul(ops.select(shape, 0)) : rows;
    Wire index =
        ops.cast(count.apply("Equal", ops.scalar(0, ElementType.INT64)), ElementType.INT64);
    Wire keepAll = graph.constant("keep_all", Tensor.of(new long[3], 1, 3));
    Wire same = graph.wire(x).apply("Reshape", keepAll.apply("Gather", index));
    for (Node node : ConstantNodes.inPlaceOfInitializers(graph.build())) {
      nodes.add(node.withName(MARK + "_" + node.output(0)));
    }
    return same.name();
  }
}

package ai.rondo.internal.plugin;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.file.Interrupts;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;

/**
 * A group of claimed nodes as one Rondo session. Any number of onnxruntime's threads may run it at
 * once.
 */
final class FusedNode {
  private final Model model;
  private final SessionOptions options;
  private final Node fused;
  private final LongAdder runs;

  /** The position, among the fused node's inputs, of each input of the session. */
  private final Map<String, Integer> inputs = new HashMap<>();

  private Session session;
  private boolean weightsConfirmed;

  /**
   * Copies the group's constants and compiles it. Values are matched to the fused node's by name.
   */
  FusedNode(List<HostNode> group, Node fused, SessionOptions options, LongAdder runs) {
    this.fused = fused;
    this.options = options;
    this.runs = runs;
    Map<String, Tensor> constants = new LinkedHashMap<>();
    List<ValueInfo> signature = new ArrayList<>();
    // onnxruntime tells only each node's operator version. The highest of these is at most the
    // model's opset, so as an opset it selects the same version of every operator.
    int opset = Schemas.MIN_OPSET;
    for (HostNode host : group) {
      opset = Math.max(opset, host.version());
      for (String name : host.reads()) {
        Long constant = host.constants().get(name);
        int position = fused.inputs().indexOf(name);
        if (constant != null) {
          constants.computeIfAbsent(
              name, key -> HostTensors.read(key, Shim.valueInitializer(constant)));
        } else if (position >= 0 && inputs.put(name, position) == null) {
          signature.add(ValueInfo.of(name, Objects.requireNonNull(host.types().get(name))));
        }
      }
    }
    List<Node> nodes = group.stream().map(HostNode::node).toList();
    List<ValueInfo> outputs = Graphs.undeclared(fused.outputs());
    Graph graph = new Graph(fused.name(), signature, outputs, constants, nodes, Extras.none());
    this.model = Model.of(graph, opset).withOpset(Placeholders.DOMAIN, 1);
    this.session = Session.open(model, options);
  }

  /**
   * Runs on an {@code OrtKernelContext}, to the end even if the thread is interrupted, as
   * onnxruntime's own nodes do. {@code provider.c} calls it by name.
   */
  void compute(long context) {
    Interrupts.deferring(() -> run(context));
    runs.increment();
  }

  private void run(long context) {
    Map<String, Tensor> feeds = new HashMap<>();
    inputs.forEach(
        (name, position) -> feeds.put(name, HostTensors.read(name, Shim.input(context, position))));
    Map<String, Tensor> results = sessionFor(context).run(feeds);
    for (int i = 0; i < fused.outputs().size(); i++) {
      String name = fused.output(i);
      HostTensors.writeOutput(name, Objects.requireNonNull(results.get(name)), context, i);
    }
  }

  /**
   * onnxruntime shows a provider the file's weights while it compiles, and those that were given to
   * {@code addInitializer} only in a run. So the first run compares them, and compiles again if
   * they differ.
   */
  private synchronized Session sessionFor(long context) {
    if (!weightsConfirmed) {
      Map<String, Tensor> weights = new LinkedHashMap<>(model.graph().initializers());
      weights.replaceAll(
          (name, compiled) ->
              HostTensors.read(name, Shim.input(context, fused.inputs().indexOf(name))));
      if (!weights.equals(model.graph().initializers())) {
        session = Session.open(model.withGraph(model.graph().withInitializers(weights)), options);
      }
      weightsConfirmed = true;
    }
    return session;
  }
}

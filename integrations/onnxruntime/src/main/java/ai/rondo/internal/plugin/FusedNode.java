package ai.rondo.internal.plugin;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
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
  private final Session session;
  private final List<String> outputs;
  private final LongAdder runs;

  /** The position, among the fused node's inputs, of each input of the session. */
  private final Map<String, Integer> inputs = new HashMap<>();

  /**
   * Copies the group's constants and compiles it. Values are matched to the fused node's by name.
   */
  FusedNode(List<HostNode> group, Node fused, SessionOptions options, LongAdder runs) {
    this.outputs = fused.outputs();
    this.runs = runs;
    Map<String, Tensor> constants = new LinkedHashMap<>();
    List<ValueInfo> signature = new ArrayList<>();
    // Every node's version is still in force at the newest of them, and was at the model's opset.
    int opset = Schemas.MIN_OPSET;
    for (HostNode host : group) {
      opset = Math.max(opset, host.version());
      host.constants()
          .forEach(
              (name, value) ->
                  constants.computeIfAbsent(
                      name, unused -> HostTensors.read(name, Shim.valueInitializer(value))));
      host.types()
          .forEach(
              (name, type) -> {
                int position = fused.inputs().indexOf(name);
                if (position >= 0
                    && !constants.containsKey(name)
                    && inputs.put(name, position) == null) {
                  signature.add(ValueInfo.of(name, type));
                }
              });
    }
    Graph graph =
        new Graph(
            fused.name(),
            signature,
            outputs.stream().map(ValueInfo::undeclared).toList(),
            constants,
            group.stream().map(HostNode::node).toList(),
            Extras.none());
    this.session = Session.open(Model.of(graph, opset).withOpset(Placeholders.DOMAIN, 1), options);
  }

  /** Runs on an {@code OrtKernelContext}. {@code provider.c} calls it by name. */
  void compute(long context) {
    Map<String, Tensor> feeds = new HashMap<>();
    inputs.forEach(
        (name, position) -> feeds.put(name, HostTensors.read(name, Shim.input(context, position))));
    Map<String, Tensor> results = session.run(feeds);
    for (int i = 0; i < outputs.size(); i++) {
      String name = outputs.get(i);
      HostTensors.writeOutput(name, Objects.requireNonNull(results.get(name)), context, i);
    }
    runs.increment();
  }
}

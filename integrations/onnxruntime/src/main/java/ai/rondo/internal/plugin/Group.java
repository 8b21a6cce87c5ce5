package ai.rondo.internal.plugin;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Nodes that could run as one, and the values at their border.
 *
 * @param nodes the nodes, each after those that it reads
 * @param inputs what they read from outside, constants included
 * @param outputs what they define for other nodes, or as outputs of the graph
 */
record Group(List<HostNode> nodes, List<HostValue> inputs, List<HostValue> outputs) {
  static Group of(List<HostNode> nodes, HostGraph graph) {
    Set<HostNode> members = Collections.newSetFromMap(new IdentityHashMap<>());
    members.addAll(nodes);
    Set<String> wanted = new HashSet<>(graph.outputs);
    for (HostNode other : graph.nodes) {
      if (!members.contains(other)) {
        other.reads().forEach(value -> wanted.add(value.name()));
      }
    }
    Map<String, HostValue> inputs = new LinkedHashMap<>();
    nodes.forEach(node -> node.reads().forEach(value -> inputs.put(value.name(), value)));
    List<HostValue> outputs = new ArrayList<>();
    for (HostNode node : nodes) {
      for (HostValue result : node.results()) {
        inputs.remove(result.name());
        if (wanted.contains(result.name())) {
          outputs.add(result);
        }
      }
    }
    return new Group(nodes, List.copyOf(inputs.values()), outputs);
  }

  /** Returns how many tensors would be copied in each run. */
  long crossings() {
    return outputs.size() + inputs.stream().filter(value -> !value.constant()).count();
  }
}

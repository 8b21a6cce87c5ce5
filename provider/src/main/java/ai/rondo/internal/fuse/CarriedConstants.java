package ai.rondo.internal.fuse;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.graph.Renaming;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets the body of a Loop or a Scan read, as a constant, a constant that it only hands from trip to
 * trip. Keras exports its weights so, and they would be packed again on every trip. The node keeps
 * all its ports.
 */
final class CarriedConstants {
  private CarriedConstants() {}

  static @Nullable Node expose(Node node, GraphIndex index) {
    Iteration loop = Iteration.of(node, index.opset("")).orElse(null);
    if (loop == null) {
      return null;
    }
    Graph body = loop.body();
    Map<String, String> asConstant = new HashMap<>();
    Map<String, String> asInput = new HashMap<>();
    for (Map.Entry<String, Iteration.Carried> entry : loop.unchanged().entrySet()) {
      Iteration.Carried value = entry.getValue();
      if (index.constant(value.initial()) != null) {
        asConstant.put(entry.getKey(), value.initial());
        asInput.put(entry.getKey(), value.before());
      }
    }
    if (asConstant.isEmpty()) {
      return null;
    }
    List<Node> nodes = new ArrayList<>();
    for (Node inner : body.nodes()) {
      if (!asConstant.containsKey(inner.output(0))) {
        nodes.add(Renaming.of(inner, asConstant));
      }
    }
    // Giving back the input itself spares each trip a copy.
    List<ValueInfo> outputs = new ArrayList<>();
    for (ValueInfo output : body.outputs()) {
      outputs.add(ValueInfo.of(asInput.getOrDefault(output.name(), output.name()), output.type()));
    }
    return loop.withBody(body.withNodes(nodes).withOutputs(outputs)).node();
  }
}

package ai.rondo.graph;

import ai.rondo.tensor.Tensor;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Nodes wired together by value names.
 *
 * @param name the graph's name
 * @param inputs what the caller feeds; one that is also an initializer has that as its default
 * @param outputs what the graph returns
 * @param initializers the weights and other constants, by name
 * @param nodes the operations
 * @param extras everything else that the file held
 */
public record Graph(
    String name,
    List<ValueInfo> inputs,
    List<ValueInfo> outputs,
    Map<String, Tensor> initializers,
    List<Node> nodes,
    Extras extras) {
  /** Copies the collections. */
  public Graph {
    inputs = List.copyOf(inputs);
    outputs = List.copyOf(outputs);
    initializers = Collections.unmodifiableMap(new LinkedHashMap<>(initializers));
    nodes = List.copyOf(nodes);
  }

  /** Returns a copy with other inputs. */
  public Graph withInputs(List<ValueInfo> inputs) {
    return new Graph(name, inputs, outputs, initializers, nodes, extras);
  }

  /** Returns a copy with other outputs. */
  public Graph withOutputs(List<ValueInfo> outputs) {
    return new Graph(name, inputs, outputs, initializers, nodes, extras);
  }

  /** Returns a copy with other initializers. */
  public Graph withInitializers(Map<String, Tensor> initializers) {
    return new Graph(name, inputs, outputs, initializers, nodes, extras);
  }

  /** Returns a copy with other nodes. */
  public Graph withNodes(List<Node> nodes) {
    return new Graph(name, inputs, outputs, initializers, nodes, extras);
  }
}

package ai.rondo.internal.trainer;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Separates the weights that an exporter merged only because they still held the same initial value
 * (a "default"), such as the zero biases of two layers. PyTorch's exporters store equal tensors
 * once. The older one leaves an Identity node for each of the others, and the newer one lets
 * several modules read one name.
 */
final class MergedDefaults {
  private final Map<String, Tensor> defaults = new HashMap<>();
  private final Map<String, Integer> reads = new HashMap<>();
  private final Names names = new Names();
  private final List<Node> nodes = new ArrayList<>();

  /** For each default, the constant that each module reads in its place. */
  private final Map<String, Map<String, String>> byModule = new HashMap<>();

  private MergedDefaults(Model model, Collection<String> weights) {
    Graph graph = model.graph();
    GraphIndex index = new GraphIndex(model);
    names.reserveAll(graph);
    for (String name : weights) {
      Tensor value = graph.initializers().get(name);
      if (value != null && Ties.isTrivial(value)) {
        defaults.put(name, value);
        reads.put(name, index.reads(name));
      }
    }
  }

  /** Returns the model with a Constant node for each weight that was merged into another. */
  static Model parted(Model model, Collection<String> weights) {
    MergedDefaults merged = new MergedDefaults(model, weights);
    model.graph().nodes().forEach(merged::add);
    return model.withGraph(model.graph().withNodes(merged.nodes));
  }

  private void add(Node node) {
    Tensor value = defaults.get(node.input(0));
    // The last node that reads the original constant keeps it, so that it is never left unused.
    if (value != null
        && node.operator().equals("Identity")
        && reads.merge(node.input(0), -1, Integer::sum) > 0) {
      nodes.add(ConstantNodes.of(node.output(0), value).withName(node.name()));
      return;
    }
    List<String> inputs = new ArrayList<>();
    for (int i = 0; i < node.inputs().size(); i++) {
      inputs.add(ownInput(node, i));
    }
    nodes.add(node.withInputs(inputs));
  }

  /** Returns the name under which a node's module has one of the node's inputs to itself. */
  private String ownInput(Node node, int input) {
    String name = node.input(input);
    Tensor value = defaults.get(name);
    String module = value == null ? "" : ModulePaths.fromMetadata(node);
    if (value == null || module.isEmpty()) {
      return name;
    }
    Map<String, String> owned = byModule.computeIfAbsent(name, key -> new HashMap<>());
    String own = owned.isEmpty() ? name : owned.get(module);
    if (own == null) {
      own = names.fresh(module + "." + ModulePaths.parameterName(node, input));
      nodes.add(ConstantNodes.of(own, value));
    }
    owned.put(module, own);
    return own;
  }
}

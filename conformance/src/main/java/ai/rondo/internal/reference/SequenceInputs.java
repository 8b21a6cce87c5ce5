package ai.rondo.internal.reference;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A model and its inputs with every sequence fed as separate tensors, since onnxruntime's Java API
 * cannot make a sequence.
 *
 * @param model the model, which builds each sequence itself
 * @param tensors its inputs
 */
public record SequenceInputs(Model model, Map<String, Tensor> tensors) {
  /** Rewrites a model for the lengths of these inputs. */
  public static SequenceInputs flatten(Model model, Map<String, ? extends Value> inputs) {
    Graph graph = model.graph();
    Names names = new Names();
    names.reserveAll(graph);
    List<ValueInfo> declared = new ArrayList<>(graph.inputs());
    List<Node> nodes = new ArrayList<>();
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    inputs.forEach(
        (name, value) -> {
          if (!(value instanceof TensorSequence sequence)) {
            tensors.put(name, (Tensor) value);
            return;
          }
          declared.removeIf(input -> input.name().equals(name));
          List<String> items = new ArrayList<>();
          for (Tensor tensor : sequence.tensors()) {
            String item = names.fresh(name);
            items.add(item);
            tensors.put(item, tensor);
            declared.add(ValueInfo.of(item, new ValueType.OfTensor(tensor.type(), null)));
          }
          nodes.add(
              items.isEmpty()
                  ? Node.of("SequenceEmpty", items, List.of(name))
                      .withAttribute("dtype", Attribute.of(sequence.type().onnxCode()))
                  : Node.of("SequenceConstruct", items, List.of(name)));
        });
    nodes.addAll(graph.nodes());
    return new SequenceInputs(
        model.withGraph(graph.withInputs(declared).withNodes(nodes)), tensors);
  }
}

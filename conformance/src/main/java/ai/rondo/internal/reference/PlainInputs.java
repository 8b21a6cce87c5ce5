package ai.rondo.internal.reference;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A model and its inputs, with those that onnxruntime's Java API cannot make replaced: a sequence
 * is fed as separate tensors, and uint16 as int32. Strings that it would garble become constants.
 */
public final class PlainInputs {
  private final Names names = new Names();
  private final List<ValueInfo> declared;
  private final List<Node> nodes = new ArrayList<>();
  private final Map<String, Tensor> tensors = new LinkedHashMap<>();
  private final Model model;

  /** Rewrites a model for these inputs. */
  public PlainInputs(Model original, Map<String, ? extends Value> inputs) {
    Graph graph = original.graph();
    names.reserveAll(graph);
    declared = new ArrayList<>(graph.inputs());
    inputs.forEach(this::feed);
    nodes.addAll(graph.nodes());
    model = original.withGraph(graph.withInputs(declared).withNodes(nodes));
  }

  /** Returns whether a model has inputs that must be replaced. */
  public static boolean areNeeded(Model model) {
    return Inputs.required(model.graph()).stream()
        .map(ValueInfo::type)
        .anyMatch(
            type ->
                type instanceof ValueType.OfSequence
                    || (type instanceof ValueType.OfTensor tensor
                        && tensor.elementType() == ElementType.UINT16));
  }

  /** Returns whether one of these inputs must be replaced, although others of its type need not. */
  public static boolean areNeeded(Map<String, ? extends Value> inputs) {
    return inputs.values().stream().anyMatch(JniStrings::wouldGarble);
  }

  /** Returns the model, which builds the replaced inputs itself. */
  public Model model() {
    return model;
  }

  /** Returns that model's inputs. */
  public Map<String, Tensor> tensors() {
    return tensors;
  }

  private void feed(String name, Value value) {
    if (value instanceof TensorSequence sequence) {
      List<String> items = sequence.tensors().stream().map(item -> feedNew(name, item)).toList();
      define(
          items.isEmpty()
              ? Node.of("SequenceEmpty", items, List.of(name))
                  .withAttribute("dtype", Attribute.of(sequence.type().onnxCode()))
              : Node.of("SequenceConstruct", items, List.of(name)));
    } else if (value.type() == ElementType.UINT16) {
      String wide = feedNew(name, ((Tensor) value).cast(ElementType.INT32));
      define(
          Node.of("Cast", List.of(wide), List.of(name))
              .withAttribute("to", Attribute.of(ElementType.UINT16.onnxCode())));
    } else if (JniStrings.wouldGarble(value)) {
      define(ConstantNodes.of(name, (Tensor) value));
    } else {
      tensors.put(name, (Tensor) value);
    }
  }

  /** Feeds a tensor to a new input, and returns the name of that. */
  private String feedNew(String similarName, Tensor tensor) {
    String name = names.fresh(similarName);
    declared.add(ValueInfo.of(name, new ValueType.OfTensor(tensor.type(), null)));
    feed(name, tensor);
    return name;
  }

  /** Adds a node that takes the place of an input. */
  private void define(Node node) {
    String name = node.output(0);
    if (declared.stream().anyMatch(input -> input.name().equals(name) && input.isOptional())) {
      List<String> element = List.of(names.fresh(name));
      nodes.add(node.withOutputs(element));
      nodes.add(Node.of("Optional", element, List.of(name)));
    } else {
      nodes.add(node);
    }
    declared.removeIf(input -> input.name().equals(name));
  }
}

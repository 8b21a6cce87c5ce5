package ai.rondo.fuzz;

import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A model with values for its inputs. */
record Specimen(Model model, Map<String, Value> inputs) {
  /** Returns this specimen without declared shapes, which would turn most mutants away early. */
  Specimen loosened() {
    Graph graph = model.graph();
    List<ValueInfo> declared = new ArrayList<>();
    inputs.forEach(
        (name, value) -> {
          ValueType.OfTensor tensor = new ValueType.OfTensor(value.type(), null);
          declared.add(
              ValueInfo.of(
                  name, value instanceof Tensor ? tensor : new ValueType.OfSequence(tensor)));
        });
    List<ValueInfo> outputs =
        graph.outputs().stream().map(output -> ValueInfo.undeclared(output.name())).toList();
    return new Specimen(
        model.withGraph(
            new Graph(
                graph.name(),
                declared,
                outputs,
                graph.initializers(),
                graph.nodes(),
                Extras.none())),
        inputs);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder("opsets " + model.opsets());
    inputs.forEach((name, value) -> text.append("\n  input ").append(describe(name, value)));
    model
        .graph()
        .initializers()
        .forEach((name, value) -> text.append("\n  constant ").append(describe(name, value)));
    for (Node node : model.graph().nodes()) {
      text.append("\n  ")
          .append(node.outputs())
          .append(" = ")
          .append(node.operator())
          .append(node.inputs())
          .append(node.attributes());
    }
    return text.toString();
  }

  private static String describe(String name, Value value) {
    boolean small = value instanceof Tensor tensor && tensor.size() <= 8;
    return name + " " + value + (small ? Arrays.toString(((Tensor) value).toDoubleArray()) : "");
  }
}

package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * A model of one node, for tests of what an operator computes.
 *
 * @param operator the operator, with its domain if it has one
 * @param opset the standard opset
 * @param attributes the node's attributes
 */
record SingleNode(String operator, int opset, Map<String, Attribute> attributes) {
  /** Takes the attributes as names and values in turn. */
  static SingleNode of(String operator, Object... attributes) {
    Map<String, Attribute> values = new HashMap<>();
    for (int i = 0; i < attributes.length; i += 2) {
      values.put((String) attributes[i], attribute(attributes[i + 1]));
    }
    return new SingleNode(operator, Schemas.MAX_OPSET, values);
  }

  private static Attribute attribute(Object value) {
    if (value instanceof Integer number) {
      return Attribute.of((long) number);
    }
    if (value instanceof Float number) {
      return Attribute.of((float) number);
    }
    return value instanceof String text ? Attribute.of(text) : (Attribute) value;
  }

  static Tensor longs(long... values) {
    return Tensor.of(values, values.length);
  }

  static Tensor floats(float... values) {
    return Tensor.of(values, values.length);
  }

  static Tensor strings(String... values) {
    return Tensor.of(values, values.length);
  }

  static Tensor scalar(long value) {
    return Tensor.of(new long[] {value});
  }

  SingleNode at(int otherOpset) {
    return new SingleNode(operator, otherOpset, attributes);
  }

  /** Returns the model, whose inputs are those operands that are not null. */
  Model model(Tensor... operands) {
    GraphBuilder builder = new GraphBuilder(operator, opset);
    Wire[] wires = new Wire[operands.length];
    Arrays.setAll(
        wires,
        i ->
            operands[i] == null ? builder.wire("") : builder.input(ValueInfo.undeclared("in" + i)));
    builder.output(builder.op(operator, attributes, wires), ValueInfo.undeclared("y"));
    return builder.buildModel();
  }

  static Map<String, Tensor> feed(Tensor... operands) {
    Map<String, Tensor> inputs = new HashMap<>();
    for (int i = 0; i < operands.length; i++) {
      if (operands[i] != null) {
        inputs.put("in" + i, operands[i]);
      }
    }
    return inputs;
  }

  /** Returns the first output, which must be the same when it is recorded and when replayed. */
  Tensor run(Tensor... operands) {
    Session session = Session.open(model(operands));
    Tensor recorded = session.run(feed(operands)).get("y");
    assertThat(session.run(feed(operands)).get("y"))
        .as("the replay of %s", operator)
        .isEqualTo(recorded);
    return recorded;
  }

  void refuses(String message, Tensor... operands) {
    assertThatThrownBy(() -> run(operands))
        .isInstanceOf(RondoException.class)
        .hasMessageContainingAll(operator, message);
  }
}

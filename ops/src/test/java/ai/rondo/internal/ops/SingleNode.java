package ai.rondo.internal.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.internal.kernel.Backends;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One operator by itself, with no graph and no session, for tests of what it computes.
 *
 * @param operator the operator, with its domain if it has one
 * @param opset the version of its domain
 * @param attributes the node's attributes
 * @param outputs how many outputs the node has
 * @param weights whether the operands after the first are constants
 * @param threads how many threads it may use
 */
record SingleNode(
    String operator,
    int opset,
    Map<String, Attribute> attributes,
    int outputs,
    boolean weights,
    int threads) {
  SingleNode(String operator, int opset, Map<String, Attribute> attributes) {
    this(operator, opset, attributes, 1, false, 1);
  }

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
    return new SingleNode(operator, otherOpset, attributes, outputs, weights, threads);
  }

  SingleNode withOutputs(int count) {
    return new SingleNode(operator, opset, attributes, count, weights, threads);
  }

  SingleNode withWeights() {
    return new SingleNode(operator, opset, attributes, outputs, true, threads);
  }

  SingleNode withThreads(int count) {
    return new SingleNode(operator, opset, attributes, outputs, weights, count);
  }

  /** Returns the first output. A null operand is one that is left out. */
  Tensor run(Tensor... operands) {
    return runAll(operands).get(0);
  }

  /** Returns the outputs, which must be the same when the step is run again. */
  List<Tensor> runAll(Tensor... operands) {
    LoneCall call = call(operands);
    Step step = prepare(call);
    List<Tensor> first = call.run(step);
    assertThat(call.run(step)).as("the second run of %s", operator).isEqualTo(first);
    return first;
  }

  /** Returns how often one run of the step checks for cancellation. */
  int countChecks(Tensor... operands) {
    LoneCall call = call(operands);
    Step step = prepare(call);
    call.checks = 0;
    call.run(step);
    return call.checks;
  }

  private LoneCall call(Tensor... operands) {
    Node node = Node.of(operator, List.of(), List.of());
    Schema schema = Schemas.find(node.domain(), node.opType(), opset).orElseThrow();
    return new LoneCall(this, schema, Backends.create(true, threads), operands);
  }

  private Step prepare(LoneCall call) {
    Operator made = BuiltInOperators.find(operator).create(call);
    assertThat(call.attributes().unread()).as("the unread attributes of %s", operator).isEmpty();
    return made.prepare(call);
  }

  void refuses(String message, Tensor... operands) {
    assertThatThrownBy(() -> run(operands))
        .isInstanceOf(RondoException.class)
        .hasMessageContaining(message);
  }
}

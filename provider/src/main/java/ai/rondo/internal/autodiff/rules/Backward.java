package ai.rondo.internal.autodiff.rules;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.schema.Schema;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** What a {@link Rule} sees of a node, and where it leaves the gradients of the node's inputs. */
public final class Backward extends GradientEmitter {
  private final ReversePass pass;
  private final Attributes attributes;
  private final Map<String, Wire> incoming;
  private final BitSet owed = new BitSet();
  private final Map<Integer, Wire> gradients = new TreeMap<>();
  private final List<Node> forward = new ArrayList<>();
  private Node node;

  private Backward(ReversePass pass, Node node, Schema schema, Map<String, Wire> incoming) {
    super(pass.builder());
    this.pass = pass;
    this.node = node;
    this.incoming = incoming;
    attributes = new Attributes(node.attributes(), schema.attributes());
  }

  /**
   * Emits one node's backward pass, and returns the nodes that must run in the forward pass: the
   * original, or some that save more.
   *
   * @param incoming gradients by value name, among them at least one of the node's outputs'
   * @throws UnsupportedModelException if there is no rule for the node, or for an active input
   */
  static List<Node> run(ReversePass pass, Node node, Map<String, Wire> incoming) {
    Rule rule = Rules.find(node.operator());
    Schema schema = Rules.schemaOf(node, pass.builder().opset()).orElse(null);
    if (rule == null || schema == null) {
      throw new UnsupportedModelException(node.label() + ": has no gradient rule");
    }
    schema.checkArity(node);
    Backward b = new Backward(pass, node, schema, incoming);
    for (int i = 0; i < node.inputs().size(); i++) {
      b.owed.set(i, pass.isActive(node.input(i)) && Rules.canBeReal(schema.inputs(), i));
    }
    try {
      if (!b.owed.isEmpty() || !Graphs.subgraphs(node).isEmpty()) {
        rule.apply(b);
      }
    } catch (InvalidModelException | InvalidDataException e) {
      throw new InvalidModelException(node.label() + ": " + e.getMessage(), e);
    }
    if (!b.owed.isEmpty()) {
      String input = schema.input(b.owed.nextSetBit(0)).name();
      throw new UnsupportedModelException(
          node.label() + ": has no gradient rule for its input " + input);
    }
    b.gradients.forEach((input, gradient) -> pass.accumulate(node.input(input), gradient));
    b.forward.add(b.node);
    return b.forward;
  }

  /**
   * Returns the pass that the node is in, which takes the gradients of what its subgraphs capture.
   */
  ReversePass pass() {
    return pass;
  }

  /** Has this node run in the forward pass, in place of the original. */
  void replaceForward(Node forward) {
    node = forward;
  }

  /** Has this node run in the forward pass, just before the original. */
  void precedeForward(Node earlier) {
    forward.add(earlier);
  }

  Node node() {
    return node;
  }

  Attributes attributes() {
    return attributes;
  }

  int inputCount() {
    return node.inputs().size();
  }

  boolean has(int input) {
    return !node.input(input).isEmpty();
  }

  /** Returns an input, or the wire of an omitted one. */
  Wire x(int input) {
    return graph().wire(node.input(input));
  }

  /** Returns the first {@code count} inputs, padded with omitted ones, in a list to change. */
  List<Wire> inputs(int count) {
    List<Wire> inputs = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      inputs.add(x(i));
    }
    return inputs;
  }

  /** Returns the first {@code count} inputs and then dY, as a fused gradient takes them. */
  List<Wire> inputsAndDy(int count) {
    List<Wire> operands = inputs(count);
    operands.add(dy(0));
    return operands;
  }

  Wire y(int output) {
    return graph().wire(node.output(output));
  }

  boolean hasDy(int output) {
    return incoming.containsKey(node.output(output));
  }

  /** Returns an output's gradient, or the wire of an omitted input if it has none. */
  Wire dy(int output) {
    Wire gradient = incoming.get(node.output(output));
    return graph().wire(gradient == null ? "" : gradient.name());
  }

  /** Returns whether an input's gradient is wanted and not yet given. */
  boolean needs(int input) {
    return owed.get(input);
  }

  /** Gives an input's gradient, which is emitted only if it is needed. */
  void give(int input, Supplier<Wire> gradient) {
    if (needs(input)) {
      gradients.put(input, gradient.get());
      owed.clear(input);
    }
  }

  /** Gives the gradient of an input that was broadcast, from one in the broadcast shape. */
  void giveSummed(int input, Supplier<Wire> gradient) {
    give(input, () -> sumLike(gradient.get(), x(input)));
  }

  /** Gives the gradient of every input. */
  void giveEach(IntFunction<Wire> gradient) {
    for (int i = 0; i < inputCount(); i++) {
      int input = i;
      give(input, () -> gradient.apply(input));
    }
  }

  /** Emits one node whose outputs are the needed gradients of the first {@code count} inputs. */
  void giveFused(String operator, Map<String, Attribute> given, List<Wire> operands, int count) {
    List<String> outputs = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      outputs.add(needs(i) ? graph().freshName("d_" + node.input(i)) : "");
    }
    if (outputs.stream().allMatch(String::isEmpty)) {
      return;
    }
    Node fused = Node.of(operator, operands.stream().map(Wire::name).toList(), outputs);
    List<Wire> results = graph().add(named(fused.withAttributes(given)));
    for (int i = 0; i < count; i++) {
      Wire result = results.get(i);
      give(i, () -> result);
    }
  }

  /** Names a node of the backward pass after the forward one, if that has a name. */
  Node named(Node gradient) {
    return gradient.withName(node.name().isEmpty() ? "" : node.name() + "/gradient");
  }

  /** Declares that an input's gradient is exactly zero. */
  void flat(int input) {
    owed.clear(input);
  }

  /** Applies the node's own operator and attributes to other operands. */
  Wire again(List<Wire> operands) {
    return graph().op(node.operator(), node.attributes(), 1, operands).get(0);
  }

  /** Applies the node's own operator and attributes, with another first input. */
  Wire again(Wire first) {
    List<Wire> operands = inputs(inputCount());
    operands.set(0, first);
    return again(operands);
  }

  /** Makes the forward node this operator, and returns an output of it that the rule needs. */
  Wire save(String operator, int output) {
    List<String> outputs = new ArrayList<>(node.outputs());
    while (outputs.size() <= output) {
      outputs.add("");
    }
    if (outputs.get(output).isEmpty()) {
      outputs.set(output, graph().freshName("saved"));
    }
    node =
        Node.of(operator, node.inputs(), outputs)
            .withName(node.name())
            .withAttributes(node.attributes());
    return y(output);
  }
}

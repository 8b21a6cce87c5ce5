package ai.rondo.training;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/** A small double graph with seeded inputs, written in few words. */
final class Sketch {
  final GraphBuilder graph;
  final Random random;
  final Map<String, Tensor> inputs = new LinkedHashMap<>();

  Sketch(int opset, long seed) {
    graph = new GraphBuilder("sketch", opset);
    random = new Random(seed);
  }

  static Tensor uniform(Random random, double low, double high, int... shape) {
    return Tensor.wrap(random.doubles(Shapes.size(shape), low, high).toArray(), shape);
  }

  Wire given(Tensor value) {
    String name = "x" + inputs.size();
    inputs.put(name, value);
    return graph.input(ValueInfo.of(name, new ValueType.OfTensor(value.type(), null)));
  }

  Wire x(int... shape) {
    return given(uniform(random, -2, 2, shape));
  }

  Wire positive(int... shape) {
    return given(uniform(random, 0.5, 2, shape));
  }

  Wire constant(Tensor value) {
    return graph.constant("constant", value);
  }

  Wire ints(long... values) {
    return graph.ints(values);
  }

  Wire integer(long value) {
    return constant(Tensor.of(new long[] {value}));
  }

  Wire real(double value) {
    return constant(Tensor.of(new double[] {value}));
  }

  Wire truth(boolean value) {
    return constant(Tensor.of(new boolean[] {value}));
  }

  /** Returns indices from 0 to below a bound, with repeats. */
  Wire indices(int bound, int... shape) {
    return constant(Tensor.wrap(random.longs(Shapes.size(shape), 0, bound).toArray(), shape));
  }

  Wire none() {
    return graph.wire("");
  }

  String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Returns the text from an opset on, and nothing before. */
  String since(int opset, String attributes) {
    return graph.opset() >= opset ? " " + attributes : "";
  }

  /** Adds a node, written as {@code Conv group=2 pads=[1,1]}, with one output. */
  Wire op(String text, Wire... operands) {
    return op(text, 1, operands).get(0);
  }

  List<Wire> op(String text, int outputs, Wire... operands) {
    List<String> words = List.of(text.split(" +", -1));
    Map<String, Attribute> attributes = new HashMap<>();
    for (String word : words.subList(1, words.size())) {
      int split = word.indexOf('=');
      if (split > 0) {
        attributes.put(word.substring(0, split), parse(word.substring(split + 1)));
      }
    }
    return graph.op(words.get(0), attributes, outputs, List.of(operands));
  }

  /** Adds a node with a list that is an attribute in older opsets and its second input in newer. */
  List<Wire> listed(String text, int outputs, Wire x, String name, long... values) {
    Schema schema = Schemas.find("", text.split(" ", -1)[0], graph.opset()).orElseThrow();
    return schema.attributes().containsKey(name)
        ? op(text + " " + name + "=" + Arrays.toString(values).replace(" ", ""), outputs, x)
        : op(text, outputs, x, ints(values));
  }

  Wire axes(String text, Wire x, long... axes) {
    return listed(text, 1, x, "axes", axes).get(0);
  }

  /** Adds an If on a value of the run, whose branches are written by the functions. */
  Wire choose(
      boolean condition,
      Function<GraphBuilder, Wire> then,
      Function<GraphBuilder, Wire> otherwise) {
    return choose(graph, given(Tensor.of(new boolean[] {condition})), then, otherwise);
  }

  static Wire choose(
      GraphBuilder in,
      Wire condition,
      Function<GraphBuilder, Wire> then,
      Function<GraphBuilder, Wire> otherwise) {
    return in.op(
        "If",
        Map.of("then_branch", branch(in, then), "else_branch", branch(in, otherwise)),
        condition);
  }

  private static Attribute branch(GraphBuilder in, Function<GraphBuilder, Wire> body) {
    GraphBuilder branch = in.subgraph("branch");
    branch.output(body.apply(branch), ValueInfo.undeclared(in.freshName("result")));
    return Attribute.of(branch.build());
  }

  /** Returns the model, whose outputs are named y0, y1 and so on. */
  Model finish(List<Wire> outputs) {
    for (int i = 0; i < outputs.size(); i++) {
      graph.output(outputs.get(i), ValueInfo.undeclared("y" + i));
    }
    return graph.buildModel();
  }

  private static Attribute parse(String value) {
    if (value.startsWith("[")) {
      return Attribute.ints(
          Arrays.stream(value.substring(1, value.length() - 1).split(",", -1))
              .mapToLong(Long::parseLong)
              .toArray());
    }
    if (value.matches("-?\\d+")) {
      return Attribute.of(Long.parseLong(value));
    }
    return value.matches("-?\\d+\\.\\d+")
        ? Attribute.of(Float.parseFloat(value))
        : Attribute.of(value);
  }
}

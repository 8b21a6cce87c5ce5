package ai.rondo.internal.rewrite;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What can be told about a graph's values, and those around it, without running anything.
 *
 * <p>Element types are followed through operators by their schemas. Shapes are known only for
 * inputs, constants and their copies.
 */
public final class Scope {
  private final @Nullable Scope outer;
  private final Map<String, Integer> opsets;
  private final Set<String> defined;
  private final Map<String, ValueType.OfTensor> types = new HashMap<>();
  private final Map<String, Tensor> constants = new HashMap<>();

  private Scope(@Nullable Scope outer, Map<String, Integer> opsets, Graph graph) {
    this.outer = outer;
    this.opsets = opsets;
    this.defined = Graphs.definitions(graph);
    graph.outputs().forEach(output -> declare(output.name(), output.type(), false));
    graph.inputs().forEach(input -> declare(input.name(), input.type(), true));
    graph.initializers().forEach(this::addConstant);
    // An initializer that is also an input is only a default.
    graph.inputs().forEach(input -> constants.remove(input.name()));
    graph.nodes().forEach(this::infer);
  }

  /** Returns the model with each graph rewritten, subgraphs before the graph that holds them. */
  public static Model mapGraphs(Model model, BiFunction<Graph, Scope, Graph> rewrite) {
    return model.withGraph(
        new Scope(null, model.opsets(), model.graph()).map(model.graph(), rewrite));
  }

  /** Returns the model with each node, at every depth, replaced by the nodes given for it. */
  public static Model mapNodes(Model model, BiFunction<Node, Scope, List<Node>> rewrite) {
    return mapGraphs(
        model,
        (graph, scope) ->
            graph.withNodes(
                graph.nodes().stream()
                    .flatMap(node -> rewrite.apply(node, scope).stream())
                    .toList()));
  }

  /** Returns whether any of the nodes, or any node in their subgraphs, passes a test. */
  public static boolean anyNode(List<Node> nodes, Predicate<Node> test) {
    return nodes.stream()
        .anyMatch(
            node ->
                test.test(node)
                    || Graphs.subgraphs(node).stream()
                        .anyMatch(body -> anyNode(body.nodes(), test)));
  }

  private Graph map(Graph graph, BiFunction<Graph, Scope, Graph> rewrite) {
    UnaryOperator<Graph> inner = body -> new Scope(this, opsets, body).map(body, rewrite);
    List<Node> nodes =
        graph.nodes().stream().map(node -> Graphs.mapSubgraphs(node, inner)).toList();
    return rewrite.apply(graph.withNodes(nodes), this);
  }

  /** Returns a value's element type. */
  public Optional<ElementType> elementType(String name) {
    return type(name).map(ValueType.OfTensor::elementType);
  }

  /** Returns a value's dimensions. */
  public Optional<List<Dimension>> shape(String name) {
    return type(name).map(ValueType.OfTensor::shape);
  }

  /** Returns the fixed size of one axis of a value that has the given rank. */
  public Optional<Long> dimension(String name, int axis, int rank) {
    return shape(name)
        .filter(shape -> shape.size() == rank)
        .map(shape -> shape.get(axis))
        .filter(Dimension::isFixed)
        .map(Dimension::size);
  }

  /** Returns the contents of a value that no caller can change. */
  public Optional<Tensor> constant(String name) {
    return Optional.ofNullable(owner(name).constants.get(name));
  }

  private Optional<ValueType.OfTensor> type(String name) {
    return Optional.ofNullable(owner(name).types.get(name));
  }

  private Scope owner(String name) {
    return outer == null || defined.contains(name) ? this : outer.owner(name);
  }

  private void declare(String name, ValueType type, boolean trustShape) {
    if (!name.isEmpty() && type instanceof ValueType.OfTensor tensor) {
      types.put(name, trustShape ? tensor : new ValueType.OfTensor(tensor.elementType(), null));
    }
  }

  private void addConstant(String name, Tensor value) {
    constants.put(name, value);
    List<Dimension> shape = Arrays.stream(value.shape()).mapToObj(Dimension::of).toList();
    declare(name, new ValueType.OfTensor(value.type(), shape), true);
  }

  private void setType(String name, ElementType type) {
    declare(name, new ValueType.OfTensor(type, null), false);
  }

  private void infer(Node node) {
    String result = node.output(0);
    switch (node.operator()) {
      case "Constant" -> node.attributes().values().forEach(value -> inferConstant(result, value));
      case "Identity", "ai.rondo::WeightNorm" ->
          type(node.input(0)).ifPresent(type -> declare(result, type, true));
      case "Cast" -> {
        if (node.attributes().get("to") instanceof Attribute.Int to) {
          ElementType.fromOnnxCode(to.value()).ifPresent(type -> setType(result, type));
        }
      }
      case "ConstantOfShape" ->
          setType(
              result,
              node.attributes().get("value") instanceof Attribute.Constant fill
                  ? fill.value().type()
                  : ElementType.FLOAT);
      case "If", "Loop", "Scan" ->
          Graphs.subgraphs(node).forEach(body -> inferFromBody(node, body));
      default ->
          Schemas.find(node.domain(), node.opType(), opsets.getOrDefault(node.domain(), 1))
              .ifPresent(schema -> inferFromSchema(node, schema));
    }
  }

  private void inferConstant(String name, Attribute value) {
    if (value instanceof Attribute.Constant tensor) {
      addConstant(name, tensor.value());
    } else if (value instanceof Attribute.Ints ints) {
      long[] values = ints.values().stream().mapToLong(Long::longValue).toArray();
      addConstant(name, Tensor.of(values, values.length));
    } else if (value instanceof Attribute.Real real) {
      addConstant(name, Tensor.of(new float[] {real.value()}));
    }
  }

  /** The node's outputs are the body's last ones: a loop's body starts with its condition. */
  private void inferFromBody(Node node, Graph body) {
    int skipped = body.outputs().size() - node.outputs().size();
    for (int i = 0; skipped >= 0 && i < node.outputs().size(); i++) {
      declare(node.output(i), body.outputs().get(skipped + i).type(), false);
    }
  }

  private void inferFromSchema(Node node, Schema schema) {
    Map<String, ElementType> bound = new HashMap<>();
    for (int i = 0; i < node.inputs().size() && !schema.inputs().isEmpty(); i++) {
      String variable = schema.input(i).typeVariable();
      elementType(node.input(i)).ifPresent(type -> bound.put(variable, type));
    }
    bound.remove("");
    for (int i = 0; i < node.outputs().size() && !schema.outputs().isEmpty(); i++) {
      Schema.Parameter formal = schema.outputs().get(Math.min(i, schema.outputs().size() - 1));
      ElementType type =
          formal.types().size() == 1
              ? formal.types().iterator().next()
              : bound.get(formal.typeVariable());
      if (type != null) {
        setType(node.output(i), type);
      }
    }
  }
}

package ai.rondo.internal.lower;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.graph.Renaming;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.plan.Failures;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a lowering sees of a node, and where it emits the nodes that take its place. */
final class Site extends Emitter {
  private final Node node;
  private final Patch patch;
  private final Attributes attributes;

  Site(Node node, Patch patch) {
    super(
        new GraphBuilder(
            node.opType(),
            patch.index().opset("") == 0 ? Schemas.MAX_OPSET : patch.index().opset("")));
    this.node = node;
    this.patch = patch;
    attributes =
        new Attributes(node.attributes(), Schemas.versions(node.operator()).get(0).attributes());
    node.inputs().forEach(graph()::wire);
  }

  Node node() {
    return node;
  }

  /** Returns the node's attributes, with the schema's defaults. */
  Attributes attributes() {
    return attributes;
  }

  /** Returns those of these attributes that the node gives, for another node to take over. */
  Map<String, Attribute> given(String... names) {
    Map<String, Attribute> given = new HashMap<>(node.attributes());
    given.keySet().retainAll(List.of(names));
    return given;
  }

  boolean has(int input) {
    return !node.input(input).isEmpty();
  }

  /** Returns an input, or the wire of an omitted one. */
  Wire x(int input) {
    return graph().wire(node.input(input));
  }

  /** Returns an integer attribute, and refuses any value but these. */
  long choice(String name, long... supported) {
    long value = attributes.getLong(name);
    if (Arrays.stream(supported).noneMatch(choice -> choice == value)) {
      throw new UnsupportedModelException(
          "%s %s is not supported, expected one of %s"
              .formatted(name, value, Arrays.toString(supported)));
    }
    return value;
  }

  /** Returns an input's element type, or null if that cannot be told. */
  @Nullable ElementType elementType(int input) {
    return patch.index().elementType(node.input(input));
  }

  /** Adds an optional input, such as a bias, to a value. */
  Wire plusOptional(Wire value, int input) {
    return has(input) ? value.add(x(input)) : value;
  }

  /** Returns the rank of an input that is a constant or is declared, and otherwise −1. */
  int rank(int input) {
    List<Dimension> shape = patch.index().shape(node.input(input));
    return shape == null ? -1 : shape.size();
  }

  /** Returns a scalar of an input's element type: a constant, if that type can be told. */
  Wire scalarLike(double value, int input) {
    ElementType type = elementType(input);
    return type == null ? scalar(value, x(input)) : scalar(value, type);
  }

  /** Moves the axes of a value as an Einsum equation says, which needs no known rank. */
  Wire moved(Wire x, String equation) {
    return x.apply(since(12, "Einsum"), Map.of("equation", Attribute.of(equation)));
  }

  /** Runs the lowering, and gives what it emitted names that suit the whole model. */
  List<Node> replacement(Function<Site, List<Wire>> lowering) {
    List<Wire> results;
    try {
      results = lowering.apply(this);
    } catch (UnsupportedModelException | InvalidModelException e) {
      throw Failures.at(node.label(), e);
    }
    Graph written = graph().build();
    Map<String, String> names = new HashMap<>();
    written.initializers().forEach((name, value) -> names.put(name, patch.constant(name, value)));
    for (int i = 0; i < results.size(); i++) {
      if (!node.output(i).isEmpty()) {
        names.put(results.get(i).name(), node.output(i));
      }
    }
    String stem = node.name().isEmpty() ? node.output(0) : node.name();
    List<Node> nodes = new ArrayList<>();
    for (Node part : written.nodes()) {
      List<String> inputs = Renaming.of(part.inputs(), names);
      List<String> outputs = new ArrayList<>();
      for (String local : part.outputs()) {
        outputs.add(names.computeIfAbsent(local, name -> patch.freshName(stem + "/" + name)));
      }
      nodes.add(part.withInputs(inputs).withOutputs(outputs).withName(stem + "/" + part.output(0)));
    }
    return nodes;
  }
}

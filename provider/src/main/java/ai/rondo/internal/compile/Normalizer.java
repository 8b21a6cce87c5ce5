package ai.rondo.internal.compile;

import ai.rondo.Limits;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings a model into the form that every later pass counts on: nodes in order, functions inlined,
 * {@code Constant} nodes turned into initializers, and no name defined twice, even across scopes.
 * The main graph's names stay as they are, and a subgraph's do unless they clash.
 */
public final class Normalizer {
  /** The first IR version that allows an initializer that is not an input. */
  private static final long MIN_IR_VERSION = 4;

  /** The names visible at one place, each with what it is called in the result. */
  private record Scope(
      @Nullable Scope outer, Map<String, String> names, Map<String, Integer> opsets, int depth) {
    String resolve(String name, Supplier<String> reader) {
      for (Scope scope = this; scope != null; scope = scope.outer) {
        String resolved = scope.names.get(name);
        if (resolved != null) {
          return resolved;
        }
      }
      throw new InvalidModelException(
          reader.get() + ": \"" + name + "\" is not defined by any input, initializer or node");
    }
  }

  /** The graph being written, into which function bodies are spliced. */
  private record Target(List<Node> nodes, Map<String, Tensor> initializers) {}

  private final OperatorTable operators;
  private final Limits limits;
  private final LocalFunctions functions;
  private final Map<String, Integer> opsets;
  private final Names freshNames = new Names();
  private final Set<String> defined = new HashSet<>();
  private final Set<LocalFunction> inlining = Collections.newSetFromMap(new IdentityHashMap<>());
  private int nodeCount;

  private Normalizer(Model model, OperatorTable operators, Limits limits) {
    this.operators = operators;
    this.limits = limits;
    this.functions = new LocalFunctions(model, operators);
    this.opsets = new LinkedHashMap<>(model.opsets());
    freshNames.reserveAll(model.graph());
  }

  /** Normalizes a model with the built-in operators and the default limits. */
  public static Model normalize(Model model) {
    return normalize(model, OperatorTable.BUILT_IN, Limits.defaults());
  }

  public static Model normalize(Model model, OperatorTable operators, Limits limits) {
    Normalizer normalizer = new Normalizer(model, operators, limits);
    Graph graph = normalizer.graph(model.graph(), normalizer.scope(null, model.opsets(), 0));
    return new Model(
        Math.max(model.irVersion(), MIN_IR_VERSION),
        normalizer.opsets,
        graph,
        List.of(),
        model.metadata(),
        model.extras());
  }

  private Scope scope(@Nullable Scope outer, Map<String, Integer> scopeOpsets, int depth) {
    if (depth > limits.maxNesting()) {
      throw new LimitExceededException(
          "subgraphs and functions nest deeper than the limit of "
              + limits.maxNesting()
              + " (maxNesting)");
    }
    return new Scope(outer, new HashMap<>(), scopeOpsets, depth);
  }

  private Scope inside(Scope outer) {
    return scope(outer, outer.opsets(), outer.depth() + 1);
  }

  private Graph graph(Graph graph, Scope scope) {
    List<ValueInfo> inputs = new ArrayList<>();
    for (ValueInfo input : graph.inputs()) {
      inputs.add(new ValueInfo(define(input.name(), scope), input.type(), input.extras()));
    }
    Target target = new Target(new ArrayList<>(), new LinkedHashMap<>());
    for (Map.Entry<String, Tensor> initializer : graph.initializers().entrySet()) {
      String asInput = scope.names().get(initializer.getKey());
      String name = asInput != null ? asInput : define(initializer.getKey(), scope);
      target.initializers().put(name, initializer.getValue());
    }
    nodes(graph.nodes(), scope, target);
    List<ValueInfo> outputs = new ArrayList<>();
    for (ValueInfo output : graph.outputs()) {
      String name = scope.resolve(output.name(), () -> "an output of the graph");
      outputs.add(new ValueInfo(name, output.type(), output.extras()));
    }
    return new Graph(
        graph.name(), inputs, outputs, target.initializers(), target.nodes(), graph.extras());
  }

  private String define(String name, Scope scope) {
    if (name.isEmpty()) {
      throw new InvalidModelException("an input or initializer has no name");
    }
    String unique = inlining.isEmpty() && defined.add(name) ? name : freshNames.fresh(name);
    if (scope.names().put(name, unique) != null) {
      throw new InvalidModelException("the value \"" + name + "\" is defined twice");
    }
    return unique;
  }

  private void nodes(List<Node> nodes, Scope scope, Target target) {
    // Define every output first, so that this scope keeps its names when a subgraph reuses one.
    for (Node node : nodes) {
      for (String output : node.outputs()) {
        if (!output.isEmpty()) {
          define(output, scope);
        }
      }
    }
    for (Node node : NodeOrder.sort(nodes)) {
      if (++nodeCount > limits.maxNodes()) {
        throw new LimitExceededException(
            "the model has more nodes than the limit of " + limits.maxNodes() + " (maxNodes)");
      }
      Node reading = node.withInputs(resolve(node.inputs(), node, scope));
      node(reading.withOutputs(resolve(node.outputs(), node, scope)), scope, target);
    }
  }

  private static List<String> resolve(List<String> names, Node node, Scope scope) {
    List<String> resolved = new ArrayList<>(names.size());
    for (String name : names) {
      resolved.add(name.isEmpty() ? "" : scope.resolve(name, node::label));
    }
    return resolved;
  }

  private void node(Node written, Scope scope, Target target) {
    LocalFunction function = functions.calledBy(written, scope.opsets());
    if (function != null) {
      inline(written, function, scope, target);
      return;
    }
    Schema schema = operators.schema(written, scope.opsets());
    Node node = schema == null ? written : IdleAttributes.removedFrom(written);
    if (!inlining.isEmpty()) {
      adoptOpset(node, schema, scope);
    }
    if (schema != null) {
      opsets.putIfAbsent(node.domain(), OperatorTable.opsetOf(node, scope.opsets()));
    }
    if (schema != null && node.operator().equals("Constant")) {
      SchemaCheck.check(node, schema);
      target.initializers().put(node.output(0), ConstantNodes.valueOf(node));
    } else {
      target.nodes().add(Graphs.mapSubgraphs(node, body -> graph(body, inside(scope))));
    }
  }

  /** A function's nodes join the model's, so they must mean the same under the model's opsets. */
  private void adoptOpset(Node node, @Nullable Schema schema, Scope scope) {
    Integer version = scope.opsets().get(node.domain());
    if (version != null) {
      opsets.putIfAbsent(node.domain(), version);
    }
    Schema inModel = operators.schema(node, opsets);
    if (schema != null
        && (inModel == null || inModel.version() != schema.version())
        && !node.operator().equals("Constant")) {
      throw new InvalidModelException(
          "%s: its function imports opset %s, where the operator differs from the model's opset %s"
              .formatted(node.label(), version, opsets.get(node.domain())));
    }
  }

  private void inline(Node call, LocalFunction function, Scope caller, Target target) {
    if (!inlining.add(function)) {
      throw new InvalidModelException(
          "%s: function %s calls itself, and recursion is not allowed"
              .formatted(call.label(), function.name()));
    }
    int inputs = function.inputs().size();
    int outputs = function.outputs().size();
    if (call.inputs().size() > inputs || call.outputs().size() > outputs) {
      throw new InvalidModelException(
          "%s: has %s inputs and %s outputs, expected at most %s and %s"
              .formatted(
                  call.label(), call.inputs().size(), call.outputs().size(), inputs, outputs));
    }
    Scope scope = scope(null, functions.opsetsOf(function), caller.depth() + 1);
    for (int i = 0; i < inputs; i++) {
      scope.names().put(function.inputs().get(i), call.input(i));
    }
    nodes(
        LocalFunctions.bindAttributes(function.nodes(), arguments(call, function)), scope, target);
    for (int i = 0; i < call.outputs().size(); i++) {
      if (!call.output(i).isEmpty()) {
        String result =
            scope.resolve(
                function.outputs().get(i), () -> "an output of function " + function.name());
        opsets.putIfAbsent("", scope.opsets().getOrDefault("", Schemas.MAX_OPSET));
        target.nodes().add(Node.of("Identity", List.of(result), List.of(call.output(i))));
      }
    }
    inlining.remove(function);
  }

  private static Map<String, Attribute> arguments(Node call, LocalFunction function) {
    for (String name : call.attributes().keySet()) {
      if (!IdleAttributes.isNote(name)
          && !function.attributeNames().contains(name)
          && !function.attributeDefaults().containsKey(name)) {
        throw new InvalidModelException(
            call.label() + ": unknown attribute " + name + "; the function does not declare it");
      }
    }
    Map<String, Attribute> arguments = new HashMap<>(function.attributeDefaults());
    arguments.putAll(call.attributes());
    return arguments;
  }
}

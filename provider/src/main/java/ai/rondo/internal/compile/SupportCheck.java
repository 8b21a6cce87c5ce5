package ai.rondo.internal.compile;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.schema.Schemas;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds everything in a model that Rondo lacks, so that one error can list it all. */
public final class SupportCheck {
  private static final Map<String, Integer> NEWEST_OPSETS =
      Map.ofEntries(
          Map.entry("", Schemas.MAX_OPSET),
          Map.entry("ai.onnx.ml", 5),
          Map.entry("ai.onnx.preview.training", 1),
          Map.entry(Domains.RONDO, 1),
          Map.entry("com.microsoft", 1));

  private final Environment environment;

  private final String upgradeAdvice;
  private final LocalFunctions functions;
  private final Set<String> problems = new LinkedHashSet<>();
  private final Map<String, List<Node>> unknownOperators = new LinkedHashMap<>();
  private final Set<LocalFunction> called = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<LocalFunction> unvisited = new ArrayDeque<>();
  private final List<Runnable> trials = new ArrayList<>();

  public SupportCheck(Model model, Environment environment) {
    this.environment = environment;
    this.upgradeAdvice = upgradeAdvice(model);
    this.functions = new LocalFunctions(model, environment.operators());
    visit(model.graph(), model.opsets());
    for (LocalFunction function = unvisited.poll(); function != null; function = unvisited.poll()) {
      visit(function.nodes(), functions.opsetsOf(function));
    }
    for (Map.Entry<String, List<Node>> unknown : unknownOperators.entrySet()) {
      List<Node> nodes = unknown.getValue();
      String more = nodes.size() > 1 ? " and " + (nodes.size() - 1) + " more" : "";
      problems.add(
          "operator " + unknown.getKey() + " is not supported: " + nodes.get(0).label() + more);
    }
  }

  /** Returns whether the model's opsets, operators and types are all supported. */
  public boolean passed() {
    return problems.isEmpty();
  }

  /**
   * Returns every problem, unsupported modes included. Only an operator's factory knows those, so
   * this makes every operator once, which a model that loads need not pay for.
   */
  public List<String> allProblems() {
    trials.forEach(Runnable::run);
    return List.copyOf(problems);
  }

  private void visit(Graph graph, Map<String, Integer> opsets) {
    problems.addAll(graph.extras().unsupported());
    visitTypes("input", graph.inputs());
    visitTypes("output", graph.outputs());
    visit(graph.nodes(), opsets);
  }

  private void visitTypes(String role, List<ValueInfo> values) {
    for (ValueInfo value : values) {
      if (value.type() instanceof ValueType.Unsupported type) {
        problems.add(role + " \"" + value.name() + "\" has the unsupported type " + type);
      }
    }
  }

  private void visit(List<Node> nodes, Map<String, Integer> opsets) {
    for (Node node : nodes) {
      LocalFunction function = functions.calledBy(node, opsets);
      if (function == null) {
        visitOperator(node, opsets);
      } else if (called.add(function)) {
        unvisited.add(function);
      }
      for (Map.Entry<String, Attribute> entry : node.attributes().entrySet()) {
        if (entry.getValue() instanceof Attribute.Unsupported value
            && !IdleAttributes.contains(node, entry.getKey())) {
          problems.add(
              "%s: attribute %s is not supported: %s"
                  .formatted(node.label(), entry.getKey(), value.description()));
        } else if (entry.getValue() instanceof Attribute.Body body) {
          visit(body.value(), opsets);
        }
      }
    }
  }

  private void visitOperator(Node node, Map<String, Integer> opsets) {
    if (environment.operators().custom(node, opsets) != null || !checkOpset(node, opsets)) {
      return;
    }
    if (node.domain().equals("com.microsoft.nchwc")) {
      problems.add(
          "the domain com.microsoft.nchwc is not supported, since its weights are laid out for one"
              + " processor; use the original model, or have onnxruntime save it at the level"
              + " ORT_ENABLE_EXTENDED");
    } else if (environment.operators().schema(node, opsets) == null) {
      boolean inOtherOpsets = !Schemas.versions(node.operator()).isEmpty();
      String operator =
          node.operator() + (inOtherOpsets ? " at opset " + opsets.get(node.domain()) : "");
      unknownOperators.computeIfAbsent(operator, key -> new ArrayList<>()).add(node);
    } else if (!OperatorTable.needsNoFactory(node.operator())) {
      trials.add(() -> tryOperator(IdleAttributes.removedFrom(node), opsets));
    }
  }

  private boolean checkOpset(Node node, Map<String, Integer> opsets) {
    String domain = node.domain();
    Integer newest = NEWEST_OPSETS.get(domain);
    if (newest == null) {
      return true;
    }
    int opset = OperatorTable.opsetOf(node, opsets);
    if (opset == 0 && !opsets.containsKey(domain)) {
      throw new InvalidModelException(
          node.label() + ": the model imports no opset for the domain \"" + domain + "\"");
    }

    String name = "opset " + opset + (domain.isEmpty() ? "" : " of " + domain);
    if (opset > newest) {
      problems.add(
          name
              + " is newer than this Rondo, which runs opsets up to "
              + newest
              + "; export the model for one of those");
      return false;
    }
    if (domain.isEmpty() && opset < Schemas.MIN_OPSET) {
      problems.add(
          "%s is older than %s; export the model again, or upgrade it %s"
              .formatted(name, Schemas.MIN_OPSET, upgradeAdvice));
      return false;
    }
    return true;
  }

  private static String upgradeAdvice(Model model) {
    boolean old = model.opsets().getOrDefault("", Schemas.MAX_OPSET) < Schemas.MIN_OPSET;
    return old && Graphs.allNodes(model.graph()).stream().anyMatch(Recurrence::isStandard)
        ? "as \"Older opsets\" in docs/operators.md shows, since onnx.version_converter alone"
            + " cannot upgrade RNN, GRU or LSTM"
        : "with onnx.version_converter.convert_version";
  }

  private void tryOperator(Node node, Map<String, Integer> opsets) {
    try {
      new LoadedNode(node, opsets, environment, name -> null, name -> true).createOperator();
    } catch (UnsupportedModelException e) {
      problems.addAll(e.problems());
    } catch (RondoException ignored) {
      // The node is invalid, or waits for a function's attributes. Neither is this check's subject.
    }
  }
}

package ai.rondo.internal.compile;

import ai.rondo.Limits;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Plan;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Computes at load what depends on constants alone, in subgraphs too, and replaces an {@code If}
 * whose condition is constant by its branch.
 */
public final class ConstantFolder {
  /**
   * A result may have this many elements however small its inputs; a larger fill waits for the run.
   */
  private static final long SMALL_RESULT = 1 << 16;

  /** How many times larger than its inputs a result may be. */
  private static final long MAX_GROWTH = 4;

  /**
   * Operators that make a large weight from small factors. Left for the run, it would be computed
   * and packed again for every recording.
   */
  private static final Set<String> PRODUCTS = Set.of("Einsum", "Gemm", "MatMul", "Mul");

  private final Model model;
  private final Environment environment;
  private final Map<String, Tensor> constants = new HashMap<>();

  /** Whether the result is to be run, not written to a file that large constants would swell. */
  private final boolean forSession;

  private long bytesLeft;

  private ConstantFolder(Model model, Environment environment, boolean forSession) {
    this.forSession = forSession;
    this.model = model;
    this.environment = environment;
    this.bytesLeft = environment.limits().maxRunBytes() / 2;
  }

  /**
   * Normalizes a model and folds it for a file. An initializer that is also an input is not a
   * constant.
   */
  public static Model fold(Model model) {
    Environment environment = Environment.plain();
    return fold(SchemaCheck.normalized(model, environment), environment, false);
  }

  public static Model fold(Model normalized, Environment environment, boolean forSession) {
    ConstantFolder folder = new ConstantFolder(normalized, environment, forSession);
    return normalized.withGraph(Graphs.prune(folder.fold(Graphs.prune(normalized.graph()), true)));
  }

  /** Runs one of a model's nodes on constants, and returns its outputs, or none if it cannot. */
  public static Map<String, Tensor> evaluate(
      Node node, Map<String, Tensor> inputs, Model model, Environment environment) {
    ConstantFolder folder = new ConstantFolder(model, environment, false);
    folder.constants.putAll(inputs);
    return folder.evaluate(node, false);
  }

  private Graph fold(Graph graph, boolean alwaysRuns) {
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    constants.putAll(initializers);
    for (ValueInfo input : graph.inputs()) {
      constants.remove(input.name());
    }
    List<Node> nodes = new ArrayList<>();
    for (Node node : graph.nodes()) {
      Tensor condition = node.operator().equals("If") ? constants.get(node.input(0)) : null;
      if (condition != null && condition.type() == ElementType.BOOL && condition.size() == 1) {
        Graph branch = fold(Graphs.takenBranch(node, condition.toBooleanArray()[0]), alwaysRuns);
        initializers.putAll(branch.initializers());
        nodes.addAll(branch.nodes());
      } else if (!Graphs.subgraphs(node).isEmpty()) {
        nodes.add(Graphs.mapSubgraphs(node, subgraph -> fold(subgraph, false)));
      } else {
        Map<String, Tensor> results = evaluate(node, alwaysRuns);
        if (results.isEmpty()) {
          nodes.add(node);
        }
        constants.putAll(results);
        initializers.putAll(results);
      }
    }
    return graph.withNodes(nodes).withInitializers(initializers);
  }

  /** Returns a node's outputs, or nothing if it has to wait for the run. */
  private Map<String, Tensor> evaluate(Node node, boolean alwaysRuns) {
    Map<String, Tensor> inputs = new HashMap<>();
    long elements = 0;
    for (String name : Graphs.reads(node)) {
      Tensor constant = constants.get(name);
      if (constant == null) {
        return Map.of();
      }
      inputs.put(name, constant);
      elements += constant.size();
    }
    if (bytesLeft <= 0
        || environment.operators().schema(node, model.opsets()) == null
        || OperatorTable.needsNoFactory(node.operator())) {
      return Map.of();
    }
    Limits limits = environment.limits();
    long allowed = limits.maxTensorElements();
    if (!(forSession && alwaysRuns && PRODUCTS.contains(node.operator()))) {
      allowed = Math.min(Math.max(SMALL_RESULT, MAX_GROWTH * elements), allowed);
    }
    try {
      return run(node, inputs, limits.withMaxTensorElements(allowed).withMaxRunBytes(bytesLeft));
    } catch (LimitExceededException e) {
      return Map.of();
    } catch (InvalidDataException | InvalidModelException e) {
      // Exporters leave nodes that cannot work in branches that are never taken.
      if (!alwaysRuns) {
        return Map.of();
      }
      throw new InvalidModelException(String.valueOf(e.getMessage()), e);
    }
  }

  private Map<String, Tensor> run(Node node, Map<String, Tensor> inputs, Limits limits) {
    List<ValueInfo> outputs = new ArrayList<>();
    for (String name : node.outputs()) {
      if (!name.isEmpty()) {
        outputs.add(ValueInfo.undeclared(name));
      }
    }
    Graph graph = new Graph("", List.of(), outputs, inputs, List.of(node), Extras.none());
    // A product that is computed once gains nothing by rounding its weights.
    Backend exact = environment.backend().allowing(Set.of());
    Environment throwaway = new Environment(environment.operators(), exact, limits);
    Plan plan = Planner.plan(model.withGraph(graph), throwaway);
    if (plan.isRandom()) {
      return Map.of();
    }
    try (Workspace workspace = new Workspace(plan, limits)) {
      workspace.run(RunControl.NO_TIMEOUT);
      return results(workspace, outputs);
    }
  }

  private Map<String, Tensor> results(Workspace workspace, List<ValueInfo> outputs) {
    Map<String, Tensor> results = new LinkedHashMap<>();
    for (int i = 0; i < outputs.size(); i++) {
      Buffer result = workspace.outputs()[i];
      if (result.isSequence()) {
        return Map.of();
      }
      // The workspace is dropped, so an array of the right length need not be copied.
      boolean exact =
          !(result.array() instanceof Region) && Storage.length(result.array()) == result.size();
      results.put(
          outputs.get(i).name(),
          exact
              ? new DenseTensor(result.type(), result.shape(), result.array())
              : result.toTensor());
    }
    bytesLeft -= workspace.bytes();
    return results;
  }
}

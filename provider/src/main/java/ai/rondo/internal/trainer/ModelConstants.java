package ai.rondo.internal.trainer;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.autodiff.TiedStatistics;
import ai.rondo.internal.compile.Normalizer;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.LoopInvariants;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A model's floating-point constants, wherever it holds them: as initializers or Constant nodes, in
 * the main graph or in a subgraph. Each has a name that no other has: its own or, for one in a
 * subgraph whose name is used elsewhere too, that with a number added.
 */
public final class ModelConstants {
  private final Model original;
  private final Map<String, Tensor> values = new LinkedHashMap<>();
  private final Set<String> nested = new HashSet<>();
  private final Model hoisted;
  private final Graph unlooped;

  /** Finds the constants of a model. */
  public ModelConstants(Model given) {
    Model model = given.withGraph(TiedStatistics.untie(given.graph()));
    original = model;
    // Refuses what the walk below takes for granted, such as a name that is defined twice.
    Normalizer.normalize(model);
    Graph graph =
        new Walk(
                model.graph(),
                (name, value, inSubgraph) -> {
                  values.put(name, value);
                  if (inSubgraph) {
                    nested.add(name);
                  }
                  return null;
                })
            .rewrite(model.graph(), false);
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    initializers.putAll(values);
    hoisted = Normalizer.normalize(model.withGraph(graph.withInitializers(initializers)));

    unlooped =
        new LoopInvariants(hoisted.opsets().getOrDefault("", 0), loop -> true)
            .hoisted(hoisted.graph());
  }

  /** Returns every constant by name, in the model's order. */
  public Map<String, Tensor> values() {
    return Collections.unmodifiableMap(values);
  }

  /** Returns whether a constant lies in a subgraph, which a run may never enter. */
  public boolean isNested(String name) {
    return nested.contains(name);
  }

  /** Returns the model that the constants were found in. */
  Model original() {
    return original;
  }

  /** Returns the model, normalized, with each constant an initializer of the main graph. */
  public Model hoisted() {
    return hoisted;
  }

  /**
   * Returns that model's graph, rewritten so that a loop reads directly from outside any value that
   * it would carry unchanged.
   */
  Graph unlooped() {
    return unlooped;
  }

  /** Returns the names of the constants that are used as a layer's weights are. */
  List<String> learned() {
    Set<String> learned = WeightRoles.learned(unlooped, values);
    return values.keySet().stream().filter(learned::contains).toList();
  }

  /** Returns the original model, with other values for some of the constants. */
  public Model with(Map<String, Tensor> changed) {
    Walk walk =
        new Walk(original.graph(), (name, value, inSubgraph) -> changed.getOrDefault(name, value));
    return original.withGraph(walk.rewrite(original.graph(), false));
  }

  @FunctionalInterface
  private interface Visitor {
    /** Returns a constant's new value, or null if the main graph will hold it under this name. */
    @Nullable Tensor visit(String name, Tensor value, boolean inSubgraph);
  }

  /** Visits the constants, in the same order and under the same names every time. */
  private static final class Walk {
    private final Visitor visitor;
    private final Map<String, Integer> lastNumbers = new HashMap<>();
    private final Map<String, Integer> definitions = new HashMap<>();

    Walk(Graph main, Visitor visitor) {
      this.visitor = visitor;

      count(main);
    }

    private void count(Graph graph) {
      Graphs.definitions(graph).forEach(name -> definitions.merge(name, 1, Integer::sum));
      graph.nodes().forEach(node -> Graphs.subgraphs(node).forEach(this::count));
    }

    Graph rewrite(Graph graph, boolean inSubgraph) {
      List<Node> nodes = new ArrayList<>();
      Map<String, Tensor> initializers = new LinkedHashMap<>();
      Set<String> bound = Set.copyOf(inSubgraph ? Graphs.names(graph.inputs()) : List.of());
      for (Map.Entry<String, Tensor> entry : graph.initializers().entrySet()) {
        Tensor kept = entry.getValue();
        if (kept.type().isFloatingPoint() && !bound.contains(entry.getKey())) {
          kept = visit(entry.getKey(), kept, inSubgraph, nodes);
        }
        if (kept != null) {
          initializers.put(entry.getKey(), kept);
        }
      }
      for (Node node : graph.nodes()) {
        Tensor value = constantOf(node);
        if (value == null) {
          nodes.add(Graphs.mapSubgraphs(node, subgraph -> rewrite(subgraph, true)));
          continue;
        }
        Tensor kept = visit(node.output(0), value, inSubgraph, nodes);
        if (kept != null) {
          nodes.add(
              kept.equals(value) ? node : node.withAttributes(Map.of("value", Attribute.of(kept))));
        }
      }
      return graph.withInitializers(initializers).withNodes(nodes);
    }

    private @Nullable Tensor visit(
        String local, Tensor value, boolean inSubgraph, List<Node> nodes) {
      String name = inSubgraph && definitions.getOrDefault(local, 0) > 1 ? numbered(local) : local;
      Tensor kept = visitor.visit(name, value, inSubgraph);
      if (kept == null && !name.equals(local)) {
        nodes.add(Node.of("Identity", List.of(name), List.of(local)));
      }
      return kept;
    }

    /**
     * Callers and checkpoints hold these names, so the rule must never change: the next free
     * number.
     */
    private String numbered(String local) {
      String name;
      do {
        name = local + "_" + lastNumbers.merge(local, 1, Integer::sum);
      } while (definitions.containsKey(name));
      return name;
    }

    private static @Nullable Tensor constantOf(Node node) {
      Tensor value = node.operator().equals("Constant") ? ConstantNodes.valueOf(node) : null;
      return value != null && value.type().isFloatingPoint() ? value : null;
    }
  }
}

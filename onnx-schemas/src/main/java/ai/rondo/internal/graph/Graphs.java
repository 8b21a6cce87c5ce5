package ai.rondo.internal.graph;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Walks over graphs, subgraphs included. */
public final class Graphs {
  private Graphs() {}

  /** Returns the graphs among a node's attributes. */
  public static List<Graph> subgraphs(Node node) {
    List<Graph> graphs = new ArrayList<>(0);
    for (Attribute attribute : node.attributes().values()) {
      if (attribute instanceof Attribute.Body body) {
        graphs.add(body.value());
      }
    }
    return graphs;
  }

  /** Returns a graph's nodes, each followed by those of its subgraphs. */
  public static List<Node> allNodes(Graph graph) {
    List<Node> nodes = new ArrayList<>();
    for (Node node : graph.nodes()) {
      nodes.add(node);
      for (Graph subgraph : subgraphs(node)) {
        nodes.addAll(allNodes(subgraph));
      }
    }
    return nodes;
  }

  /** Returns the node with each of its subgraphs rewritten. */
  public static Node mapSubgraphs(Node node, UnaryOperator<Graph> rewrite) {
    Node result = node;
    for (Map.Entry<String, Attribute> entry : node.attributes().entrySet()) {
      if (entry.getValue() instanceof Attribute.Body body) {
        result = result.withAttribute(entry.getKey(), Attribute.of(rewrite.apply(body.value())));
      }
    }
    return result;
  }

  /** Returns every name that a node reads: its inputs, and what its subgraphs take from outside. */
  public static List<String> reads(Node node) {
    List<String> names = new ArrayList<>(node.inputs().size());
    for (String input : node.inputs()) {
      if (!input.isEmpty()) {
        names.add(input);
      }
    }
    for (Graph subgraph : subgraphs(node)) {
      names.addAll(captures(subgraph));
    }
    return names;
  }

  /** Returns the names that a graph reads but does not define. */
  public static Set<String> captures(Graph graph) {
    Set<String> names = new LinkedHashSet<>();
    for (Node node : graph.nodes()) {
      names.addAll(reads(node));
    }
    names.addAll(names(graph.outputs()));
    names.removeAll(definitions(graph));
    return names;
  }

  /** Returns the names that a graph itself defines: inputs, initializers and node outputs. */
  public static Set<String> definitions(Graph graph) {
    Set<String> names = new LinkedHashSet<>(names(graph.inputs()));
    names.addAll(graph.initializers().keySet());
    for (Node node : graph.nodes()) {
      names.addAll(node.outputs());
    }
    names.remove("");
    return names;
  }

  /**
   * Drops, at every depth, the nodes and initializers that no output needs. The nodes must be in
   * order.
   */
  public static Graph prune(Graph graph) {
    return prune(graph, new HashSet<>());
  }

  /** Prunes a graph, and adds what it still takes from outside to {@code captured}. */
  private static Graph prune(Graph graph, Set<String> captured) {
    Set<String> needed = new HashSet<>(names(graph.outputs()));
    List<Node> nodes = new ArrayList<>();
    for (int i = graph.nodes().size() - 1; i >= 0; i--) {
      Node node = graph.nodes().get(i);
      if (!Collections.disjoint(needed, node.outputs())) {
        nodes.add(mapSubgraphs(node, subgraph -> prune(subgraph, needed)));
        needed.addAll(node.inputs());
        needed.remove("");
      }
    }
    Collections.reverse(nodes);
    needed.addAll(names(graph.inputs()));
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    initializers.keySet().retainAll(needed);
    needed.removeAll(definitions(graph));
    captured.addAll(needed);
    return graph.withNodes(nodes).withInitializers(initializers);
  }

  /** Returns the part of a graph that computes some values, which become its outputs. */
  public static Graph computing(Graph graph, Collection<String> values) {
    return prune(graph.withOutputs(undeclared(values)));
  }

  /** Returns the inputs and outside values that some of a graph's values are computed from. */
  public static Set<String> sourcesOf(Graph graph, Collection<String> values) {
    return captures(computing(graph.withInputs(List.of()), values));
  }

  /**
   * Returns a branch of an If node, followed by nodes that give its results the names of the If's
   * outputs.
   */
  public static Graph takenBranch(Node choice, boolean condition) {
    Graph branch = Nodes.body(choice, condition ? "then_branch" : "else_branch");
    List<Node> nodes = new ArrayList<>(branch.nodes());
    for (int i = 0; i < branch.outputs().size(); i++) {
      if (!choice.output(i).isEmpty()) {
        nodes.add(
            Node.of(
                "Identity", List.of(branch.outputs().get(i).name()), List.of(choice.output(i))));
      }
    }
    return branch.withNodes(nodes);
  }

  /** Returns the node that defines each value. Values of subgraphs are left out. */
  public static Map<String, Node> producers(Graph graph) {
    Map<String, Node> producers = new HashMap<>();
    for (Node node : graph.nodes()) {
      for (String output : node.outputs()) {
        producers.put(output, node);
      }
    }
    producers.remove("");
    return producers;
  }

  /** Returns whether any of the nodes, or any node in their subgraphs, passes a test. */
  public static boolean anyNode(List<Node> nodes, Predicate<Node> test) {
    return nodes.stream()
        .anyMatch(
            node ->
                test.test(node)
                    || subgraphs(node).stream().anyMatch(body -> anyNode(body.nodes(), test)));
  }

  /** Returns the names of inputs or outputs, in order. */
  public static List<String> names(List<ValueInfo> values) {
    List<String> names = new ArrayList<>(values.size());
    for (ValueInfo value : values) {
      names.add(value.name());
    }
    return names;
  }

  /** Returns inputs or outputs of these names, whose types are not declared. */
  public static List<ValueInfo> undeclared(Collection<String> names) {
    List<ValueInfo> values = new ArrayList<>(names.size());
    for (String name : names) {
      values.add(ValueInfo.undeclared(name));
    }
    return values;
  }

  /** Returns a graph with the inputs, outputs, initializers and nodes of another after its own. */
  public static Graph joined(Graph graph, Graph added) {
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    initializers.putAll(added.initializers());
    return new Graph(
        graph.name(),
        joined(graph.inputs(), added.inputs()),
        joined(graph.outputs(), added.outputs()),
        initializers,
        joined(graph.nodes(), added.nodes()),
        graph.extras());
  }

  private static <T> List<T> joined(List<T> first, List<T> second) {
    List<T> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}

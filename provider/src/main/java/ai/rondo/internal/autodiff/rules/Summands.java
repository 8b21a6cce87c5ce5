package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.Domains;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One trip's gradient of a value from outside a loop, taken apart. A trip that picks one step of a
 * sequence would otherwise write and add a gradient as large as the whole sequence.
 */
final class Summands {
  /**
   * A gradient that is zero but for some slices, as ScatterAdd takes it.
   *
   * @param slices their elements
   * @param positions where they belong
   */
  record Piece(String slices, String positions) {}

  /** The summands that have the value's own shape. */
  final List<String> whole = new ArrayList<>();

  final List<Piece> pieces = new ArrayList<>();

  /** The backward graph, in which an If may return the pieces in place of their sum. */
  Graph graph;

  private final String source;
  private final GraphBuilder names;

  /** Takes apart the gradient that a backward graph computes for a source. */
  Summands(Graph graph, String gradient, String source, GraphBuilder names) {
    this.graph = graph;
    this.source = source;
    this.names = names;
    Map<String, Node> producers = Graphs.producers(graph);
    Deque<String> open = new ArrayDeque<>(List.of(gradient));
    while (!open.isEmpty()) {
      String value = open.remove();
      Node node = producers.get(value);
      if (node == null) {
        whole.add(value);
      } else if (node.operator().equals("Add") || node.operator().equals("Identity")) {
        open.addAll(node.inputs());
      } else if (node.operator().equals(Domains.own("ScatterAdd"))
          && node.input(2).equals(source)) {
        pieces.add(new Piece(node.input(0), node.input(1)));
      } else if (!isZero(node) && !(node.operator().equals("If") && split(value))) {
        whole.add(value);
      }
    }
  }

  private static boolean isZero(Node node) {
    return node.operator().equals(Domains.own("FillLike")) && Nodes.integer(node, "value", 1) == 0;
  }

  /** Replaces an If's output by its pieces, if each branch has nothing else, and says whether. */
  private boolean split(String value) {
    List<Node> nodes = new ArrayList<>(graph.nodes());
    Node node = Objects.requireNonNull(Graphs.producers(graph).get(value));
    int at = nodes.indexOf(node);
    int output = node.outputs().indexOf(value);
    Map<String, Summands> branches = new LinkedHashMap<>();
    for (Map.Entry<String, Attribute> attribute : node.attributes().entrySet()) {
      if (attribute.getValue() instanceof Attribute.Body body) {
        String result = body.value().outputs().get(output).name();
        branches.put(attribute.getKey(), new Summands(body.value(), result, source, names));
      }
    }
    if (branches.values().stream().anyMatch(branch -> !branch.whole.isEmpty())) {
      return false;
    }
    int count = branches.values().stream().mapToInt(branch -> branch.pieces.size()).sum();
    int before = 0;
    for (Map.Entry<String, Summands> branch : branches.entrySet()) {
      List<String> values = new ArrayList<>(Collections.nCopies(before, ""));
      branch.getValue().pieces.forEach(own -> values.addAll(List.of(own.slices, own.positions)));
      before = values.size();
      values.addAll(Collections.nCopies(2 * count - before, ""));
      Graph returning = SavedValues.returning(branch.getValue().graph, values, names);
      returning = returning.withOutputs(without(returning.outputs(), output));
      node = node.withAttribute(branch.getKey(), Attribute.of(returning));
    }
    List<String> outputs = without(node.outputs(), output);
    for (int i = 0; i < count; i++) {
      Piece piece = new Piece(names.freshName("slices"), names.freshName("positions"));
      pieces.add(piece);
      outputs.addAll(List.of(piece.slices, piece.positions));
    }
    nodes.set(at, node.withOutputs(outputs));
    graph = graph.withNodes(nodes);
    return true;
  }

  private static <T> List<T> without(List<T> items, int position) {
    List<T> rest = new ArrayList<>(items);
    rest.remove(position);
    return rest;
  }
}

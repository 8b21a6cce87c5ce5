package ai.rondo.internal.cases;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a model does with an input, which limits the values that make sense.
 *
 * @param kind the use
 * @param reader the node that uses it so, if one was found
 */
record Role(Kind kind, @Nullable Node reader) {
  enum Kind {
    PLAIN,
    INDEX,
    LENGTH,
    POSITIVE,
    WEIGHT,
    SAMPLE_RATE
  }

  /** Besides those that rearrange: indices get offsets, and lengths are sorted for packing. */
  private static final Set<String> PASS_THROUGH = Set.of("Add", "TopK");

  /** Returns, for each value in a graph and its subgraphs, the nodes that read it. */
  static Map<String, List<Node>> readers(Graph graph) {
    Map<String, List<Node>> readers = new HashMap<>();
    for (Node node : Graphs.allNodes(graph)) {
      node.inputs()
          .forEach(input -> readers.computeIfAbsent(input, name -> new ArrayList<>()).add(node));
    }
    return readers;
  }

  /** Follows an input through the nodes that only move it, and failing that goes by its name. */
  static Role of(String input, ElementType type, Map<String, List<Node>> readers) {
    Set<String> seen = new HashSet<>(Set.of(input));
    Deque<String> pending = new ArrayDeque<>(seen);
    String name = type.isFloatingPoint() ? "" : input.toLowerCase(Locale.ROOT);
    if (name.matches("sr|sampl(e|ing)_?rate")) {
      return new Role(Kind.SAMPLE_RATE, null);
    }
    while (!pending.isEmpty()) {
      String value = pending.remove();
      for (Node node : readers.getOrDefault(value, List.of())) {
        int position = node.inputs().indexOf(value);
        Kind kind = kind(node, position);
        if (kind != Kind.PLAIN) {
          return new Role(kind, node);
        }
        if (position == 0
            && (Description.of(node).rearranges() || PASS_THROUGH.contains(node.operator()))
            && seen.add(node.output(0))) {
          pending.add(node.output(0));
        }
      }
    }
    return new Role(name.matches("(.*_)?(lens?|lengths?)") ? Kind.LENGTH : Kind.PLAIN, null);
  }

  private static Kind kind(Node node, int position) {
    if (Recurrence.isRecurrent(node)) {
      int lengths = Recurrence.lengthsInput(node);
      // The matrices lie between X and the bias.
      boolean matrix = position > 0 && position < lengths - 1;
      return position == lengths ? Kind.LENGTH : matrix ? Kind.WEIGHT : Kind.PLAIN;
    }
    return switch (node.operator() + "/" + position) {
      case "Loop/0", "ReverseSequence/1" -> Kind.LENGTH;
      case "Gather/1", "GatherElements/1" -> Kind.INDEX;
      case "Log/0", "Sqrt/0" -> Kind.POSITIVE;
      default -> Kind.PLAIN;
    };
  }
}

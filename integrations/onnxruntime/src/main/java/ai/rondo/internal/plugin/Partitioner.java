package ai.rondo.internal.plugin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Groups claimed nodes. Each group becomes one node, so no path may leave a group and come back.
 *
 * <p>A node's <em>stage</em> counts how often a path to it passes from a claimed node to another
 * one. The claimed nodes of a stage can be one group, and no grouping has fewer groups than stages.
 */
final class Partitioner {
  private final List<HostNode> nodes;
  private final BitSet claimed;
  private final int[][] producers;
  private final int[] stage;

  /** Takes a graph's nodes in order, and the positions of those that are claimed. */
  Partitioner(List<HostNode> nodes, BitSet claimed) {
    this.nodes = nodes;
    this.claimed = claimed;
    producers = new int[nodes.size()][];
    stage = new int[nodes.size()];
    Map<String, Integer> producerOf = new HashMap<>();
    for (int node = 0; node < nodes.size(); node++) {
      producers[node] =
          nodes.get(node).reads().stream()
              .map(value -> producerOf.get(value.name()))
              .filter(Objects::nonNull)
              .mapToInt(Integer::intValue)
              .toArray();
      for (int producer : producers[node]) {
        stage[node] = Math.max(stage[node], stage[producer] + rise(producer, node));
      }
      for (HostValue result : nodes.get(node).results()) {
        producerOf.put(result.name(), node);
      }
    }
    postpone();
  }

  private int rise(int producer, int consumer) {
    return claimed.get(producer) && !claimed.get(consumer) ? 1 : 0;
  }

  /**
   * Moves each claimed node as late as its readers allow. So a node that prepares a weight joins
   * the layer that uses it, and is folded.
   */
  private void postpone() {
    int[] latest = new int[stage.length];
    Arrays.fill(latest, Integer.MAX_VALUE);
    for (int node = stage.length - 1; node >= 0; node--) {
      if (claimed.get(node) && latest[node] != Integer.MAX_VALUE) {
        stage[node] = latest[node];
      }
      for (int producer : producers[node]) {
        latest[producer] = Math.min(latest[producer], stage[node] - rise(producer, node));
      }
    }
  }

  /** Returns the fewest groups: one for each stage. */
  List<List<HostNode>> stages() {
    return groupedBy(node -> stage[node]);
  }

  /** Returns the connected parts of each stage. */
  List<List<HostNode>> islands() {
    int[] link = IntStream.range(0, stage.length).toArray();
    for (int node : claimed.stream().toArray()) {
      for (int producer : producers[node]) {
        if (claimed.get(producer) && stage[producer] == stage[node]) {
          link[root(link, producer)] = root(link, node);
        }
      }
    }
    return groupedBy(node -> root(link, node));
  }

  private static int root(int[] link, int node) {
    int at = node;
    while (link[at] != at) {
      link[at] = link[link[at]];
      at = link[at];
    }
    return at;
  }

  private List<List<HostNode>> groupedBy(IntUnaryOperator key) {
    Map<Integer, List<HostNode>> groups = new TreeMap<>();
    claimed.stream()
        .forEach(
            node ->
                groups
                    .computeIfAbsent(key.applyAsInt(node), absent -> new ArrayList<>())
                    .add(nodes.get(node)));
    return List.copyOf(groups.values());
  }
}

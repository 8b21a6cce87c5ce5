package ai.rondo.internal.plugin;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Groups connected claimed nodes. Each group becomes one node, so no path may leave a group and
 * come back to it.
 */
final class Partitioner {
  private final List<Set<Integer>> producers = new ArrayList<>();

  /** For each node, the members of its group; one set is shared by all of them. */
  private final List<Set<Integer>> groups = new ArrayList<>();

  private Partitioner(List<HostNode> nodes) {
    Map<String, Integer> producerOf = new HashMap<>();
    for (int i = 0; i < nodes.size(); i++) {
      producers.add(
          nodes.get(i).reads().stream()
              .map(producerOf::get)
              .filter(Objects::nonNull)
              .collect(Collectors.toCollection(TreeSet::new)));
      groups.add(new TreeSet<>(Set.of(i)));
      for (String output : nodes.get(i).node().outputs()) {
        producerOf.put(output, i);
      }
    }
  }

  /**
   * Returns the groups, given a graph's nodes in order and the positions of those that are claimed.
   */
  static List<List<HostNode>> group(List<HostNode> nodes, BitSet claimed) {
    Partitioner partitioner = new Partitioner(nodes);
    boolean merged = true;
    while (merged) {
      merged = partitioner.mergeAlongEdges(claimed);
    }
    return claimed.stream()
        .mapToObj(partitioner.groups::get)
        .distinct()
        .map(group -> group.stream().map(nodes::get).toList())
        .toList();
  }

  /**
   * Returns whether it merged any groups. If so, another pass may be able to merge groups that were
   * connected through a third.
   */
  private boolean mergeAlongEdges(BitSet claimed) {
    boolean merged = false;
    for (int consumer : claimed.stream().toArray()) {
      for (int producer : producers.get(consumer)) {
        Set<Integer> from = groups.get(producer);
        Set<Integer> to = groups.get(consumer);
        if (claimed.get(producer) && !from.contains(consumer) && !hasDetour(from, to)) {
          from.addAll(to);
          to.forEach(member -> groups.set(member, from));
          merged = true;
        }
      }
    }
    return merged;
  }

  /** Returns whether one group feeds another by way of a third. */
  private boolean hasDetour(Set<Integer> from, Set<Integer> to) {
    Set<Integer> seen = new HashSet<>(to);
    Deque<Integer> pending = new ArrayDeque<>(to);
    while (!pending.isEmpty()) {
      int node = pending.pop();
      for (int producer : producers.get(node)) {
        if (from.contains(producer)) {
          if (!to.contains(node)) {
            return true;
          }
        } else if (!seen.contains(producer)) {
          seen.addAll(groups.get(producer));
          pending.addAll(groups.get(producer));
        }
      }
    }
    return false;
  }
}

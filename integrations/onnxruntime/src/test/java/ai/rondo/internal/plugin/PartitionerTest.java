package ai.rondo.internal.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Node;
import ai.rondo.graph.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionerTest {
  @Test
  void randomGraphsGetGroupsThatCanBeOrderedAndCannotGrow() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<HostNode> nodes = new ArrayList<>();
      BitSet claimed = new BitSet();
      for (int i = 0; i < 12; i++) {
        Map<String, ValueType> reads = new HashMap<>();
        random
            .ints(2, -1, i)
            .forEach(producer -> reads.put("v" + producer, new ValueType.Undeclared()));
        nodes.add(
            new HostNode(i, Node.of("Op", List.of(), List.of("v" + i)), 1, reads, Map.of(), false));
        claimed.set(i, random.nextInt(4) > 0);
      }
      List<List<HostNode>> groups = Partitioner.group(nodes, claimed);
      assertThat(groups.stream().flatMap(List::stream).map(node -> (int) node.handle()))
          .containsExactlyInAnyOrderElementsOf(claimed.stream().boxed().toList());
      int[] unit = IntStream.range(0, nodes.size()).toArray();
      groups.forEach(
          group -> group.forEach(node -> unit[(int) node.handle()] = (int) group.get(0).handle()));
      assertThat(hasCycle(nodes, unit)).isFalse();
      for (int[] edge : edges(nodes)) {
        if (claimed.get(edge[0]) && claimed.get(edge[1]) && unit[edge[0]] != unit[edge[1]]) {
          assertThat(
                  hasCycle(
                      nodes,
                      Arrays.stream(unit)
                          .map(u -> u == unit[edge[0]] ? unit[edge[1]] : u)
                          .toArray()))
              .isTrue();
        }
      }
    }
  }

  private static List<int[]> edges(List<HostNode> nodes) {
    return nodes.stream()
        .flatMap(
            node ->
                node.reads().stream()
                    .map(
                        name ->
                            new int[] {Integer.parseInt(name.substring(1)), (int) node.handle()}))
        .filter(edge -> edge[0] >= 0)
        .toList();
  }

  /** Without a cycle, no path between units is as long as there are nodes. */
  private static boolean hasCycle(List<HostNode> nodes, int[] unit) {
    int[] depth = new int[unit.length];
    List<int[]> edges = edges(nodes);
    for (int pass = 0; pass < unit.length; pass++) {
      for (int[] edge : edges) {
        if (unit[edge[0]] != unit[edge[1]]) {
          depth[unit[edge[1]]] = Math.max(depth[unit[edge[1]]], depth[unit[edge[0]]] + 1);
        }
      }
    }
    return Arrays.stream(depth).anyMatch(length -> length >= unit.length);
  }
}

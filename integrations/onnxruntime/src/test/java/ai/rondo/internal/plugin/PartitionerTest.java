package ai.rondo.internal.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Node;
import ai.rondo.graph.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionerTest {
  @Test
  void randomGraphsGetTheFewestGroupsThatCanBeOrdered() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<HostNode> nodes = new ArrayList<>();
      BitSet claimed = new BitSet();
      for (int i = 0; i < 12; i++) {
        List<HostValue> reads = random.ints(2, -1, i).mapToObj(PartitionerTest::value).toList();
        Node node = Node.of("Op", List.of(), List.of());
        nodes.add(new HostNode(i, node, reads, List.of(value(i)), true, List.of()));
        claimed.set(i, random.nextInt(4) > 0);
      }
      Partitioner partitioner = new Partitioner(nodes, claimed);
      for (List<List<HostNode>> groups : List.of(partitioner.islands(), partitioner.stages())) {
        assertThat(groups.stream().flatMap(List::stream).map(node -> (int) node.handle()))
            .containsExactlyInAnyOrderElementsOf(claimed.stream().boxed().toList());
        assertThat(hasCycle(nodes, units(nodes, groups))).isFalse();
      }
      assertThat(partitioner.stages()).hasSize(mostSeparated(nodes, claimed));
    }
  }

  private static HostValue value(int producer) {
    return new HostValue(0, "v" + producer, new ValueType.Undeclared(), false);
  }

  /** Returns, for each node, the first node of its group, or the node itself. */
  private static int[] units(List<HostNode> nodes, List<List<HostNode>> groups) {
    int[] unit = IntStream.range(0, nodes.size()).toArray();
    groups.forEach(
        group -> group.forEach(node -> unit[(int) node.handle()] = (int) group.get(0).handle()));
    return unit;
  }

  /** Returns the most runs of claimed nodes on one path. No two of them can share a group. */
  private static int mostSeparated(List<HostNode> nodes, BitSet claimed) {
    int[] runs = IntStream.range(0, nodes.size()).map(node -> claimed.get(node) ? 1 : 0).toArray();
    for (int[] edge : edges(nodes)) {
      int starts = claimed.get(edge[1]) && !claimed.get(edge[0]) ? 1 : 0;
      runs[edge[1]] = Math.max(runs[edge[1]], runs[edge[0]] + starts);
    }
    return Arrays.stream(runs).max().orElseThrow();
  }

  private static List<int[]> edges(List<HostNode> nodes) {
    return nodes.stream()
        .flatMap(
            node ->
                node.reads().stream()
                    .map(
                        read ->
                            new int[] {
                              Integer.parseInt(read.name().substring(1)), (int) node.handle()
                            }))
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

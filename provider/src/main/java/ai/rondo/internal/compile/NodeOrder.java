package ai.rondo.internal.compile;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Orders nodes so that each follows those that it reads, moving as few as it can. */
public final class NodeOrder {
  private enum State {
    NEW,
    OPEN,
    PLACED
  }

  private record Visit(int node, Iterator<String> reads) {}

  private NodeOrder() {}

  public static List<Node> sort(List<Node> nodes) {
    Map<String, Integer> producers = new HashMap<>();
    for (int i = 0; i < nodes.size(); i++) {
      for (String output : nodes.get(i).outputs()) {
        producers.put(output, i);
      }
    }
    State[] states = new State[nodes.size()];
    Arrays.fill(states, State.NEW);
    List<Node> sorted = new ArrayList<>(nodes.size());
    // An explicit stack, since a chain of nodes may be far deeper than the thread's.
    Deque<Visit> path = new ArrayDeque<>();
    for (int root = 0; root < nodes.size(); root++) {
      if (states[root] == State.NEW) {
        open(root, nodes, states, path);
      }
      while (!path.isEmpty()) {
        Visit visit = path.element();
        if (!visit.reads().hasNext()) {
          states[path.pop().node()] = State.PLACED;
          sorted.add(nodes.get(visit.node()));
          continue;
        }
        String name = visit.reads().next();
        Integer producer = producers.get(name);
        if (producer != null && states[producer] == State.OPEN) {
          throw new InvalidModelException(
              nodes.get(visit.node()).label() + ": the graph has a cycle through \"" + name + "\"");
        }
        if (producer != null && states[producer] == State.NEW) {
          open(producer, nodes, states, path);
        }
      }
    }
    return sorted;
  }

  private static void open(int index, List<Node> nodes, State[] states, Deque<Visit> path) {
    states[index] = State.OPEN;
    path.push(new Visit(index, Graphs.reads(nodes.get(index)).iterator()));
  }
}

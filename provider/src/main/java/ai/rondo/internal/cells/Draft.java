package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.NodeOrder;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.graph.Renaming;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * The main graph as it is being rewritten, node by node. The analysis keeps up with it, so that a
 * loop is read with the shapes that the loops before it were found to give.
 */
final class Draft extends Emitter {
  private final Model model;
  private final Environment environment;
  private final Axes axes;
  private GraphIndex index;

  /** How many of the builder's nodes and constants have been analysed. */
  private int knownNodes;

  private final Set<String> knownConstants = new HashSet<>();
  private final Map<String, Tensor> moved = new LinkedHashMap<>();

  /** Starts with a model's inputs and constants, and none of its nodes. */
  Draft(Model model, Environment environment) {
    super(Names.builderBeside(model));
    this.model = model;
    this.environment = environment;
    Model empty = model.withGraph(model.graph().withNodes(List.of()).withOutputs(List.of()));
    axes = Axes.of(empty, environment);
    index = new GraphIndex(empty);
  }

  /** Returns what is known of all values so far. */
  Scope scope() {
    Graph all = added();
    Map<String, Tensor> constants = new LinkedHashMap<>(all.initializers());
    constants.keySet().removeAll(knownConstants);
    if (knownNodes < all.nodes().size() || !constants.isEmpty()) {
      List<Node> nodes = all.nodes().subList(knownNodes, all.nodes().size());
      index = index.inside(all.withNodes(nodes).withInitializers(constants));
      axes.add(index);
      knownNodes = all.nodes().size();
      knownConstants.addAll(constants.keySet());
    }
    return new Scope(model, environment, index, axes);
  }

  private Graph added() {
    Graph graph = graph().build();
    return Graphs.joined(graph, graph.withNodes(List.of()).withInitializers(moved));
  }

  /** Takes over constants from a body, under their own names. */
  void adopt(Map<String, Tensor> constants) {
    moved.putAll(constants);
  }

  Wire wire(Term value) {
    return graph().wire(value.name());
  }

  /** Gives a value the name that the model's own nodes read it by. */
  void define(String name, Wire value) {
    if (!name.isEmpty()) {
      graph().add(Node.of("Identity", List.of(value.name()), List.of(name)));
    }
  }

  /**
   * Returns the model, less the nodes that no output needs.
   *
   * @param replaced new values for some of those that the nodes define
   */
  Model finish(Map<String, Wire> replaced) {
    Map<String, String> unused = new HashMap<>();
    replaced.keySet().forEach(name -> unused.put(name, graph().freshName(name)));
    Graph added = added();
    List<Node> nodes = new ArrayList<>();
    // A loop that was read twice has moved some of its nodes out twice.
    Map<List<String>, Node> latest = new LinkedHashMap<>();
    added.nodes().forEach(node -> latest.put(node.outputs(), node));
    latest.forEach((outputs, node) -> nodes.add(node.withOutputs(Renaming.of(outputs, unused))));
    replaced.forEach(
        (name, value) -> nodes.add(Node.of("Identity", List.of(value.name()), List.of(name))));
    Graph graph = Graphs.joined(model.graph().withNodes(List.of()), added);
    return model.withGraph(Graphs.prune(graph.withNodes(NodeOrder.sort(nodes))));
  }

  /** Moves one axis of a value of this rank to another place. */
  static Wire moveAxis(Wire value, int rank, int from, int to) {
    List<Long> order = new ArrayList<>(LongStream.range(0, rank).boxed().toList());
    order.add(to, order.remove(from));
    return from == to ? value : value.transpose(order.stream().mapToLong(axis -> axis).toArray());
  }

  /** Reverses the first axis. */
  Wire flip(Wire value) {
    require(opset() >= 10);
    GraphBuilder graph = graph();
    return value.apply(
        "Slice", graph.ints(-1), graph.ints(-Long.MAX_VALUE), graph.ints(0), graph.ints(-1));
  }

  /**
   * Adds and removes axes of size 1, to go from one shape to another.
   *
   * @param leading the number of axes in front of those that the shapes describe
   */
  static Wire withUnitAxes(Wire value, int leading, List<Size> from, List<Size> to) {
    List<Long> removed = new ArrayList<>();
    List<Long> added = new ArrayList<>();
    for (int i = 0, j = 0; i < from.size() || j < to.size(); ) {
      boolean spare = i < from.size() && from.get(i).is(1);
      boolean missing = j < to.size() && to.get(j).is(1);
      if (spare == missing) {
        require(i++ < from.size() && j++ < to.size());
      } else if (spare) {
        removed.add((long) leading + i++);
      } else {
        added.add((long) leading + j++);
      }
    }
    Wire fewer =
        removed.isEmpty() ? value : value.squeeze(removed.stream().mapToLong(i -> i).toArray());
    return added.isEmpty() ? fewer : fewer.unsqueeze(added.stream().mapToLong(i -> i).toArray());
  }
}

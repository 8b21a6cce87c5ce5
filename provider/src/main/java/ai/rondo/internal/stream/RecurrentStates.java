package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.stream.StateWriter.Use;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Exposes the states of one recurrent node. The K-th gets the input {@code state_h_K} and the
 * output {@code state_h_K_out}, and likewise {@code state_c_K}, each [1,batch,H] or, for {@code
 * layout=1}, [batch,1,H]. Where the node has an initial state of its own, a state of batch 0
 * selects that.
 */
final class RecurrentStates {
  /** The opset that brought Where, which keeps the state of a row that has no steps in a chunk. */
  private static final int WHERE_OPSET = 9;

  private final StateWriter out;
  private final GraphBuilder graph;
  private final Node node;
  private final ElementType type;
  private final Size resultSize;
  private final int batchAxis;
  private final Size rows;

  /** Takes a node and any of its results. */
  RecurrentStates(StateWriter out, Node node, Term result) {
    this.out = out;
    this.node = node;
    graph = out.graph();
    type = out.typeOf(result, 0, 1);
    batchAxis = 1 - Recurrence.timeAxis(node);
    rows = result.operand(0).size(batchAxis);
    resultSize = result.size(Objects.requireNonNull(result.shape()).size() - 1);
  }

  /** Returns whether the last frame of a node's first output is always its first state. */
  static boolean endsInState(Node node) {
    return Recurrence.states(node).get(0).equals("h")
        && node.input(Recurrence.lengthsInput(node)).isEmpty();
  }

  void expose(int number) {
    List<String> letters = Recurrence.states(node);
    List<String> inputs =
        Nodes.padded(node.inputs(), Recurrence.initialInput(node, letters.size()));
    List<String> outputs = Nodes.padded(node.outputs(), 1 + letters.size());

    Map<Integer, Wire> states = new HashMap<>();
    for (int i = 0; i < letters.size(); i++) {
      String name = "state_" + letters.get(i) + "_" + number;
      outputs.set(1 + i, graph.freshName(name + "_last"));
      if (out.timeline.pairs.covers(node, i)) {
        continue;
      }
      List<Dimension> shape = new ArrayList<>(List.of(Dimension.of(1), Dimension.of(size(i))));
      shape.add(batchAxis, batch(i));
      Wire state = out.input(name, 1 + i, type, shape);
      states.put(i, state);
      inputs.set(Recurrence.initialInput(node, i), initial(i, state).name());
    }
    boolean repeatsState = out.use == Use.IDLE && endsInState(node);
    if (repeatsState) {
      outputs.set(0, graph.freshName("ignored"));
    }
    // A model-local function that stood for the node no longer fits its inputs and outputs.
    List<Wire> results =
        graph.add(
            new Node(
                node.name(),
                node.domain(),
                node.opType(),
                "",
                inputs,
                outputs,
                node.attributes(),
                node.extras()));
    for (int i = 0; i < letters.size(); i++) {
      Wire initial = graph.wire(inputs.get(Recurrence.initialInput(node, i)));
      Wire last = out.use == Use.IDLE ? initial : keptIfIdle(results.get(1 + i), initial);
      out.define(node.output(1 + i), last);
      if (states.get(i) != null) {
        out.output(states.get(i), last);
      }
      if (repeatsState && i == 0) {
        out.define(node.output(0), out.expand(initial.unsqueeze(1), out.shape(results.get(0))));
      }
    }
  }

  /**
   * The batch is open if a state of batch 0 must select the node's own. In a file with a schedule,
   * the graph may not show its size to a caller, so it is declared as the inputs' is.
   */
  private Dimension batch(int state) {
    return out.timeline.schedule != null && startsAsGiven(state)
        ? out.timeline.dimension(rows)
        : Dimension.of("state_batch");
  }

  /** Returns whether the caller's zeros are the state's first value. */
  private boolean startsAsGiven(int state) {
    return out.startsFromCaller(List.of(rows))
        && out.index.isZero(node.input(Recurrence.initialInput(node, state)));
  }

  private Wire initial(int state, Wire carried) {
    String own = node.input(Recurrence.initialInput(node, state));
    if (startsAsGiven(state)) {
      return carried;
    }
    return out.ifNotEmpty(carried, carried, own.isEmpty() ? zeros(state) : graph.wire(own));
  }

  /** Without an attribute, all states are as wide as the analysis found a result to be. */
  private long size(int state) {
    long size =
        Nodes.integer(
            node,
            Recurrence.sizeAttribute(node, state),
            resultSize.isConstant() ? resultSize.offset() : -1);
    if (size < 0) {
      throw Refusals.of(node, "it does not give its hidden_size");
    }
    return size;
  }

  private Wire zeros(int state) {
    List<Wire> sizes = new ArrayList<>(List.of(graph.ints(1), graph.ints(size(state))));
    sizes.add(batchAxis, out.dimension(graph.wire(node.input(0)), batchAxis));
    return out.zeros(type, 3, sizes);
  }

  /** A node zeroes the final state of a row without steps, where a stream must keep it. */
  private Wire keptIfIdle(Wire last, Wire initial) {
    String lengths = node.input(Recurrence.lengthsInput(node));
    if (lengths.isEmpty()) {
      return out.keptIfIdle(graph.wire(node.input(0)), last, initial);
    }
    if (graph.opset() < WHERE_OPSET) {
      throw Refusals.of(node, "with sequence_lens, that needs opset " + WHERE_OPSET + " or later");
    }
    Wire active = out.cast(graph.wire(lengths), ElementType.BOOL);
    return out.where(
        batchAxis == 1 ? active.reshape(1, -1, 1) : active.reshape(-1, 1, 1), last, initial);
  }
}

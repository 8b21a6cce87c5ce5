package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.stream.StateWriter.Use;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Exposes the state of one LinearAttention or CausalConvWithState. The K-th of each gets the input
 * {@code state_attention_K} or {@code state_conv_K}, and an output with {@code _out} added. Where
 * the node has a past of its own, a state of batch 0 selects that.
 */
final class PastState {
  private final StateWriter out;
  private final GraphBuilder graph;
  private final Node node;
  private final Term result;
  private final int position;

  /** Takes a node and any of its results. */
  PastState(StateWriter out, Node node, Term result) {
    this.out = out;
    this.node = node;
    this.result = result;
    graph = out.graph();
    position = Recurrence.initialInput(node, 0);
  }

  void expose() {
    String kind = Recurrence.states(node).get(0);
    String name = "state_" + kind + "_" + out.next(kind);
    ElementType own = out.typeOf(result, position, 0, 1);
    // Attention computes its state in float, so a narrower one would round at each chunk's end.
    boolean widens = own != ElementType.FLOAT && Description.of(node).rule() == AxisRule.ATTENTION;
    boolean paired = out.timeline.pairs.covers(node, 0);
    ElementType type = widens && !paired ? ElementType.FLOAT : own;
    Wire initial = graph.wire(node.input(position));
    Wire state = null;
    if (!paired) {
      boolean given =
          out.startsFromCaller(List.of(result.size(0))) && out.index.isZero(node.input(position));
      state = out.input(name, 1, type, shape(given));
      initial = given ? state : out.ifNotEmpty(state, state, first(type));
    }
    List<String> inputs = Nodes.padded(node.inputs(), position + 1);
    inputs.set(position, initial.name());
    List<String> outputs = List.of(node.output(0), graph.freshName(name + "_last"));
    Wire next = graph.add(node.withInputs(inputs).withOutputs(outputs)).get(1);
    // The node keeps its state through no steps by itself, so only made-up frames must be undone.
    boolean madeUp = out.use == Use.IDLE || out.active != null;
    Wire last = madeUp ? out.keptIfIdle(graph.wire(node.input(0)), next, initial) : next;
    out.define(node.output(1), type == own ? last : out.cast(last, own));
    if (state != null) {
      out.output(state, last);
    }
  }

  /** The batch is left open unless the caller's zeros are the state's first value. */
  private List<Dimension> shape(boolean startsAsGiven) {
    Dimension batch = out.timeline.dimension(result.size(0));
    List<Dimension> shape = new ArrayList<>();
    boolean tells = startsAsGiven && (batch.isFixed() || !batch.symbol().isEmpty());
    shape.add(tells ? batch : Dimension.of("state_batch"));
    for (long size : sizes()) {
      shape.add(Dimension.of(size));
    }
    return shape;
  }

  /** Returns the sizes of one row's state. */
  private long[] sizes() {
    Term present = out.timeline.axes.term(result.node().output(1));
    List<Size> shape = Objects.requireNonNull(present.shape());
    List<Size> sizes = shape.subList(1, shape.size());
    if (!sizes.stream().allMatch(Size::isConstant)) {
      throw Refusals.of(
          node,
          "the size of its state is known only when it runs; declare the sizes of the model's"
              + " inputs, other than batch and time");
    }
    return sizes.stream().mapToLong(Size::offset).toArray();
  }

  private Wire first(ElementType type) {
    if (!node.input(position).isEmpty()) {
      return out.cast(graph.wire(node.input(position)), type);
    }
    Wire rows = out.dimension(graph.wire(node.input(0)), 0);
    return out.zeros(type, 1 + sizes().length, List.of(rows, graph.ints(sizes())));
  }
}

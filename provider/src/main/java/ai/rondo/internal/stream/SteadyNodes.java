package ai.rondo.internal.stream;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Trace.Carry;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.stream.StateWriter.Use;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites one node of a steady model, which runs each chunk like a whole sequence and so needs no
 * position.
 *
 * <p>The K-th node that pads time in front gets {@code state_past_K}, the frames before the chunk,
 * in place of that padding. If the padding is not zeros, {@code state_seen_K} tells which of those
 * frames are still padding, so that zeros are a right start for every state.
 */
final class SteadyNodes {
  private static final long END = Long.MAX_VALUE;

  private final StateWriter out;
  private final Node node;
  private final Carry carry;
  private final Sequence x;

  SteadyNodes(StateWriter out, Node node, Carry carry) {
    this.out = out;
    this.node = node;
    this.carry = carry;
    x = Sequence.of(out, node, carry.term(), carry.link().operand());
  }

  /** Replaces a node's padding in front by the frames before the chunk. */
  void exposePast(long count) {
    // The frames' own lead comes again with the next chunk and their trail is not final.
    long spared = carry.frames().lead() + carry.frames().trail();
    int number = out.next("past");
    DelayLine line = new DelayLine(out, "state_past_" + number, HiddenState.PAST, x, count);
    Wire past = line.past;
    Wire fill = fill();
    boolean uncounted =
        node.operator().equals("AveragePool") && Nodes.integer(node, "count_include_pad", 0) == 0;
    Wire weights = null;
    if (fill != null || uncounted) {
      DelayLine seen = new DelayLine(out, "state_seen_" + number, HiddenState.SEEN, x, count);
      past = fill == null ? past : out.where(out.cast(seen.past, ElementType.BOOL), past, fill);
      Wire one = out.scalar(1, x.type());
      // Copies of the first frame are real frames once they have been made.
      Wire before =
          repeatsEdge() && out.use != Use.IDLE ? out.expand(one, out.shape(seen.past)) : seen.past;
      weights = seen.push(before, out.expand(one, out.shape(x.wire())), spared);
    }

    Wire result = withoutPadding(line.push(past, x.wire(), spared), count);
    out.define(
        node.output(0),
        uncounted && weights != null ? result.div(withoutPadding(weights, count)) : result);
  }

  /**
   * Keeps the frame that a node picks as the last, so that an empty chunk can give it again. The
   * state has no frame until a step has given it one.
   */
  void exposeLast() {
    Wire state =
        out.input(
            "state_last_" + out.next("last"),
            HiddenState.LAST,
            x.type(),
            x.dimensions(out, Dimension.of("")));
    if (out.use == Use.IDLE) {
      Wire last = out.ifNotEmpty(state, state, x.zeros(out, out.graph().ints(1)));
      out.output(state, last);
      out.graph().add(reading(out.concat(x.axis(), out.slice(x.wire(), x.axis(), 0, -1), last)));
    } else {
      out.output(state, out.slice(x.wire(), x.axis(), -1, END));
      out.graph().add(node);
    }
  }

  /** Returns what the node pads with, or null for zeros. */
  private @Nullable Wire fill() {
    if (repeatsEdge()) {
      return out.slice(x.wire(), x.axis(), 0, 1);
    }
    if (node.operator().equals("MaxPool")) {
      if (!x.type().isFloatingPoint()) {
        throw Refusals.of(
            node,
            "it pads " + x.type() + " values along time, and only floating-point ones are carried");
      }
      return out.scalar(Double.NEGATIVE_INFINITY, x.type());
    }
    Description description = Description.of(node);
    String given = description.has("fill") ? node.input(description.number("fill", 0)) : "";
    if (!out.index.isZero(given)) {
      return out.graph().wire(given);
    }
    float value = Nodes.real(node, "value", 0);
    return value == 0 ? null : out.scalar(value, x.type());
  }

  private boolean repeatsEdge() {
    return Nodes.text(node, "mode", "").equals("edge");
  }

  /** Applies the node to frames that have their past in front already. */
  private Wire withoutPadding(Wire joined, long count) {
    AxisRule rule = Description.of(node).rule();
    if ((rule == AxisRule.CONCAT && node.inputs().size() == 2)
        || (rule == AxisRule.PAD && padsNothingElse())) {
      return joined;
    }
    Node applied = reading(joined).withOutputs(List.of(out.graph().freshName(node.opType())));
    List<Long> pads = new ArrayList<>(Nodes.integers(node, "pads"));
    if (rule == AxisRule.PAD || rule == AxisRule.CONV_TRANSPOSE || pads.isEmpty()) {
      // The amounts cannot be edited, so the node pads once more, and that is cut off.
      return out.slice(out.graph().add(applied).get(0), x.axis(), count, END);
    }
    pads.set(x.axis() - 2, 0L);
    return out.graph().add(applied.withAttribute("pads", new Attribute.Ints(pads))).get(0);
  }

  private boolean padsNothingElse() {
    List<Long> pads = out.index.integers(node, "pads", 1);
    return pads != null && pads.stream().filter(amount -> amount != 0).count() == 1;
  }

  private Node reading(Wire frames) {
    return StateWriter.reading(node, carry.link().operand(), frames);
  }
}

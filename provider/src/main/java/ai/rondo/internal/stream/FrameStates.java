package ai.rondo.internal.stream;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Trace.Carry;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.stream.StateWriter.Use;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives one node the frames that it needs from earlier chunks.
 *
 * <p>The K-th node that pads time in front gets {@code state_past_K}, the frames before the chunk,
 * in place of that padding. It starts as zeros. If the padding is anything else, {@code
 * state_seen_K} tells which of the frames are still padding, so that zeros are a right start for
 * every state.
 */
final class FrameStates {
  private static final long END = Long.MAX_VALUE;

  private final StateWriter out;
  private final Node node;
  private final Carry carry;
  private final Wire x;
  private final ElementType type;
  private final List<Size> shape;
  private final int axis;

  FrameStates(StateWriter out, Node node, Carry carry) {
    this.out = out;
    this.node = node;
    this.carry = carry;
    int operand = carry.link().operand();
    x = out.graph().wire(node.input(operand));
    AxisRule rule = Description.of(node).rule();
    type =
        rule == AxisRule.CONV || rule == AxisRule.CONV_TRANSPOSE
            ? out.typeOf(carry.term(), operand, 1)
            : out.typeOf(carry.term(), operand);
    shape = Objects.requireNonNull(carry.term().operand(operand).shape());
    axis = carry.link().from();
  }

  /** Replaces a node's padding in front by the frames before the chunk. */
  void exposePast(int number, long count) {
    Wire state = declare("state_past_" + number, HiddenState.PAST, Dimension.of(count));
    Wire past = started(state, count);
    Wire fill = fill();
    boolean uncounted =
        node.operator().equals("AveragePool") && Nodes.integer(node, "count_include_pad", 0) == 0;
    Wire weights = null;
    if (fill != null || uncounted) {
      Wire seenState = declare("state_seen_" + number, HiddenState.SEEN, Dimension.of(count));
      Wire seen = started(seenState, count);
      past = fill == null ? past : out.where(out.cast(seen, ElementType.BOOL), past, fill);
      Wire one = out.scalar(1, type);
      // Copies of the first frame are real frames once they have been made.
      Wire before = repeatsEdge() && out.use != Use.IDLE ? out.expand(one, out.shape(seen)) : seen;
      weights = advance(seenState, before, out.expand(one, out.shape(x)), count);
    }
    Wire result = withoutPadding(advance(state, past, x, count), count);
    out.define(
        node.output(0),
        uncounted && weights != null ? result.div(withoutPadding(weights, count)) : result);
  }

  /** Keeps the frame that a node picks as the last, so that an empty chunk can give it again. */
  void exposeLast(int number) {
    Wire state = declare("state_last_" + number, HiddenState.LAST, Dimension.of(""));
    if (out.use == Use.IDLE) {
      Wire last = out.ifNotEmpty(state, state, out.zerosLike(x, type, shape.size(), axis, 1));
      out.output(state, last);
      out.graph().add(reading(out.concat(axis, out.slice(x, axis, 0, -1), last)));
    } else {
      out.output(state, out.slice(x, axis, -1, END));
      out.graph().add(node);
    }
  }

  private Wire declare(String name, int kind, Dimension frames) {
    List<Dimension> dimensions =
        new ArrayList<>(shape.stream().map(out.timeline::dimension).toList());
    dimensions.set(axis, frames);
    return out.input(name, node, kind, type, dimensions);
  }

  /** A state with open dimensions starts empty, and then stands for zeros. */
  private Wire started(Wire state, long count) {
    boolean open =
        IntStream.range(0, shape.size()).anyMatch(at -> at != axis && !shape.get(at).isConstant());
    return open && out.use != Use.FILE
        ? out.ifNotEmpty(state, state, out.zerosLike(x, type, shape.size(), axis, count))
        : state;
  }

  /**
   * Returns the past joined to the frames, and takes the next past from that. The frames' own lead
   * comes again with the next chunk and their trail is not final, so neither is kept.
   */
  private Wire advance(Wire state, Wire past, Wire frames, long count) {
    Wire joined = out.concat(axis, past, frames);
    long spared = carry.frames().lead() + carry.frames().trail();
    out.output(
        state,
        out.use == Use.IDLE
            ? past
            : out.slice(joined, axis, -count - spared, spared == 0 ? END : -spared));
    return joined;
  }

  /** Returns what the node pads with, or null for zeros. */
  private @Nullable Wire fill() {
    if (repeatsEdge()) {
      return out.slice(x, axis, 0, 1);
    }
    if (node.operator().equals("MaxPool")) {
      if (!type.isFloatingPoint()) {
        throw Refusals.of(
            node,
            "it pads " + type + " values along time, and only floating-point ones are carried");
      }
      return out.scalar(Double.NEGATIVE_INFINITY, type);
    }
    Description description = Description.of(node);
    String given = description.has("fill") ? node.input(description.number("fill", 0)) : "";
    if (!out.index.isZero(given)) {
      return out.graph().wire(given);
    }
    float value = Nodes.real(node, "value", 0);
    return value == 0 ? null : out.scalar(value, type);
  }

  private boolean repeatsEdge() {
    return Nodes.text(node, "mode", "").equals("edge");
  }

  /** Applies the node to frames that have their past in front already. */
  private Wire withoutPadding(Wire joined, long count) {
    AxisRule rule = Description.of(node).rule();
    if (rule == AxisRule.CONCAT || (rule == AxisRule.PAD && padsNothingElse())) {
      return joined;
    }
    Node applied = reading(joined).withOutputs(List.of(out.graph().freshName(node.opType())));
    List<Long> pads = new ArrayList<>(Nodes.integers(node, "pads"));
    if (rule == AxisRule.PAD || rule == AxisRule.CONV_TRANSPOSE || pads.isEmpty()) {
      // The amounts cannot be edited, so the node pads once more, and that is cut off.
      return out.slice(out.graph().add(applied).get(0), axis, count, END);
    }
    pads.set(axis - 2, 0L);
    return out.graph().add(applied.withAttribute("pads", new Attribute.Ints(pads))).get(0);
  }

  private boolean padsNothingElse() {
    List<Long> pads = out.index.integers(node, "pads", 1);
    return pads != null && pads.stream().filter(amount -> amount != 0).count() == 1;
  }

  private Node reading(Wire frames) {
    List<String> inputs = new ArrayList<>(node.inputs());
    inputs.set(carry.link().operand(), frames.name());
    return node.withInputs(inputs);
  }
}

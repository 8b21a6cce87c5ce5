package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * An operand with a time axis, in a model that is being rewritten.
 *
 * @param wire the value as the rewritten node reads it
 * @param shape its sizes in the whole sequence
 */
record Sequence(Wire wire, ElementType type, List<Size> shape, int axis) {
  /** Returns an operand of a node, given one of the node's results. */
  static Sequence of(StateWriter out, Node node, Term result, int position) {
    AxisRule rule = Description.of(node).rule();
    Term operand = result.operand(position);
    return new Sequence(
        out.graph().wire(node.input(position)),
        rule == AxisRule.CONV || rule == AxisRule.CONV_TRANSPOSE
            ? out.typeOf(result, position, 1)
            : out.typeOf(result, position),
        Objects.requireNonNull(operand.shape()),
        ((Frames) out.timeline.trace.role(operand)).place().axis());
  }

  /** Returns the sizes, other than time's, that are known only when the model runs. */
  List<Size> openSizes() {
    return IntStream.range(0, shape.size())
        .filter(at -> at != axis && !shape.get(at).isConstant())
        .mapToObj(shape::get)
        .toList();
  }

  /** Returns the declaration of so many frames. */
  List<Dimension> dimensions(StateWriter out, Dimension frames) {
    List<Dimension> dimensions =
        new ArrayList<>(shape.stream().map(out.timeline::dimension).toList());
    dimensions.set(axis, frames);
    return dimensions;
  }

  /** Returns frames of zeros. Their number is a list of one. */
  Wire zeros(StateWriter out, Wire count) {
    return out.zeros(
        type,
        shape.size(),
        IntStream.range(0, shape.size())
            .mapToObj(at -> at == axis ? count : out.dimension(wire, at))
            .toList());
  }
}

package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.stream.StateWriter.Use;
import ai.rondo.tensor.ElementType;
import java.util.List;

/** Lets a running total, and a Range over time, go on from where the step before left off. */
final class RunningCounts {
  private RunningCounts() {}

  /**
   * Gives the K-th CumSum the state {@code state_sum_K}, and the K-th CumProd {@code
   * state_product_K}. It goes in front of the frames, so the totals are taken in the same order as
   * in the whole sequence. Both operators keep floats in double, so the state is a double too.
   */
  static void exposeTotal(StateWriter out, Node node, Term result) {
    Sequence given = Sequence.of(out, node, result, 0);
    ElementType type = given.type().isFloatingPoint() ? ElementType.DOUBLE : given.type();
    Sequence x = new Sequence(out.cast(given.wire(), type), type, given.shape(), given.axis());
    boolean product = node.operator().equals("CumProd");
    String kind = product ? "product" : "sum";
    String name = "state_" + kind + "_" + out.next(kind);
    DelayLine line = new DelayLine(out, name, HiddenState.SUM, x, product ? 2 : 1);
    Wire start = line.past;
    if (product) {
      // States start as zeros, but a product as 1. So a second frame is 1 once it has begun.
      Wire unused = out.scalar(1, type).sub(out.slice(start, x.axis(), 1, 2));
      start = out.slice(start, x.axis(), 0, 1).add(unused);
    }
    Wire joined = out.concat(x.axis(), start, x.wire());
    Wire totals = joined.apply(node.operator(), out.graph().wire(node.input(1)));
    Wire next = out.slice(totals, x.axis(), -1, Long.MAX_VALUE);
    if (product) {
      next = out.concat(x.axis(), next, out.filled(out.shape(next), 1, type));
    }
    line.keep(line.past, out.keptIfIdle(x.wire(), next, line.past));
    out.define(
        node.output(0),
        out.cast(
            Nodes.integer(node, "exclusive", 0) == 0
                ? out.slice(totals, x.axis(), 1, Long.MAX_VALUE)
                : out.slice(totals, x.axis(), 0, -1),
            given.type()));
  }

  /** Gives the K-th Range the state {@code state_count_K}, the number of positions so far. */
  static void exposePositions(StateWriter out, Node node, Term result) {
    if (out.use == Use.TRAINING) {
      throw Refusals.of(node, "it numbers the time steps, which training in chunks does not carry");
    }
    Wire count =
        out.input(
            "state_count_" + out.next("count"),
            HiddenState.COUNT,
            ElementType.INT64,
            List.of(Dimension.of(1)));
    String own = out.graph().freshName("positions");
    Wire positions = out.graph().add(node.withOutputs(List.of(own))).get(0);
    out.output(count, out.keptIfIdle(positions, count.add(out.shape(positions)), count));
    // A made-up frame takes the first position, since the next one may lie beyond a table's end.
    Wire offset = out.keptIfIdle(positions, count, out.graph().ints(0));
    Wire shift = out.cast(offset, out.typeOf(result, 0, 1, 2)).mul(out.graph().wire(node.input(2)));
    out.define(node.output(0), positions.add(shift));
  }
}

package ai.rondo.internal.stream;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Spread;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.TimeInputs;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens a length of time that is written into the targets of Reshape nodes, as PyTorch's default
 * exporter does with that of its example. The result computes the same at that length. Whether it
 * streams at any other is for the {@link Timeline} to show.
 */
final class FixedLengths {
  private FixedLengths() {}

  /**
   * Returns the timeline of a folded model with such targets opened, if it then takes any length.
   */
  static Optional<Timeline> opened(Model folded, Environment environment) {
    Axes axes = Axes.of(folded, environment);
    Spread time = TimeInputs.spread(axes);
    Emitter out = new Emitter(Names.builderBeside(folded));
    boolean changed = false;
    for (Node node : folded.graph().nodes()) {
      Wire target =
          node.operator().equals("Reshape") ? target(axes.term(node.output(0)), time, out) : null;
      out.graph().add(target == null ? node : StateWriter.reading(node, 1, target));
      changed |= target != null;
    }
    Graph graph = Graphs.joined(folded.graph().withNodes(List.of()), out.graph().build());
    try {
      return changed
          ? Optional.of(Timelines.of(folded.withGraph(Graphs.prune(graph)), environment))
              .filter(timeline -> timeline.fixedLength().isEmpty())
          : Optional.empty();
    } catch (UnsupportedModelException needsItsLength) {
      return Optional.empty();
    }
  }

  /** Returns a target with −1 for time, or null if the node can do without or there is none. */
  private static @Nullable Wire target(Term result, Spread time, Emitter out) {
    Term operand = result.operand(0);
    List<Size> written = result.operand(1).elements();
    List<Size> from = operand.shape();
    List<Size> to = result.shape();
    Place source = time.placeIn(operand);
    if (written == null || from == null || to == null || source == null) {
      return null;
    }
    Place place = time.placeIn(result);
    int axis = place != null ? place.axis() : axisOfOneStep(from, source.axis(), to);
    if (axis < 0) {
      return null;
    }
    time.from(result, axis);

    List<Wire> sizes = new ArrayList<>();
    for (int i = 0; i < to.size(); i++) {
      Size size = to.get(i);
      if (i == axis || size.isConstant()) {
        sizes.add(out.graph().ints(i == axis ? -1 : size.offset()));
      } else if (size.equals(written.get(i))) {
        sizes.add(out.slice(out.graph().wire(result.node().input(1)), 0, i, i + 1L));
      } else if (from.contains(size)) {
        sizes.add(out.dimension(out.graph().wire(operand.name()), from.indexOf(size)));
      } else {
        return null;
      }
    }
    return out.concat(0, sizes);
  }

  /**
   * Sizes don't tell where a single step goes. It is taken to keep its place, unless the target is
   * a matrix, which more likely has no time at all. Returns −1 if it cannot.
   */
  private static int axisOfOneStep(List<Size> from, int axis, List<Size> to) {
    boolean stays =
        to.size() > Math.max(axis, 2)
            && from.get(axis).is(1)
            && from.subList(0, axis + 1).equals(to.subList(0, axis + 1));
    return stays ? axis : -1;
  }
}

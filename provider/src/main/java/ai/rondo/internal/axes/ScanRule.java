package ai.rondo.internal.axes;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The axis rule of Scan. Whatever its body does, a trip sees only its own slices, the states and
 * what the body reads from outside. So it steps along the scanned axes as a recurrent node does.
 * Nothing else gets a link, so a body that reads a whole sequence from outside mixes its steps.
 */
public final class ScanRule {
  private ScanRule() {}

  /** Returns whether the rule applies. A Scan that it cannot follow mixes everything. */
  static boolean apply(Site s, Axes outer) {
    try {
      link(s, outer);
      return true;
    } catch (Site.Undecided e) {
      s.result.links.clear();
      return false;
    }
  }

  private static void link(Site s, Axes outer) {
    Iteration scan = Iteration.of(s.node, s.index.opset("")).orElseThrow(Site.Undecided::new);
    List<Iteration.Sliced> scanned = scan.scanned();
    int stacked = s.output - scan.carriedCount();
    Iteration.Sliced output = stacked < 0 ? null : scan.stacked().get(stacked);
    Axes body = body(s, scan, outer);
    String name = output == null ? scan.carried().get(s.output).after() : output.slice();
    s.axes.addAll(sizes(body.term(name), scan.body()));

    int to = output == null ? Link.DROPPED : Site.axis(output.axis(), s.axes.size() + 1);
    for (Iteration.Sliced input : scanned) {
      int axis = Site.axis(input.axis(), s.rank(input.position()));
      if (output != null && input.equals(scanned.get(0))) {
        s.axes.add(to, s.shape(input.position()).get(axis));
      }
      s.link(input.position(), axis, to, Link.Plain.STEPS);
    }
  }

  /** Returns the links along which a Scan steps, or a node that takes a past; else none. */
  public static List<Link> steps(Term result) {
    Node node = result.node;
    return node != null && (node.operator().equals("Scan") || Recurrence.takesPast(node))
        ? result.links.stream().filter(link -> link.effect() == Link.Plain.STEPS).toList()
        : List.of();
  }

  /** Throws unless a Scan, or a node that takes a past, can go on in the next piece. */
  static void check(Term result, Trace trace) {
    if (!isForward(result.node()) && !Recurrence.takesPast(result.node())) {
      throw new Trace.Mixing(result, "it runs backward, so each step needs the steps after it");
    }
    for (Link link : steps(result)) {
      if (!(trace.role(result.operand(link.operand())) instanceof Role.Frames)) {
        throw new Trace.Mixing(result, Trace.COUNTS);
      }
    }
  }

  /** Returns whether a node is a Scan that takes and gives all its slices from first to last. */
  public static boolean isForward(Node node) {
    return node.operator().equals("Scan")
        && !Nodes.integers(node, "scan_input_directions").contains(1L)
        && !Nodes.integers(node, "scan_output_directions").contains(1L);
  }

  /**
   * Returns sizes that hold for a state on every trip, given those before and after one, or null if
   * it grows. A first state may have one row, or no axis for the rows, where later ones have a
   * batch. Where the body cannot be followed, only the rank is taken to stay.
   */
  public static @Nullable List<Size> allowing(List<Size> before, @Nullable List<Size> after) {
    if (after == null) {
      return before.stream().map(size -> size.isConstant() ? Size.unknown() : size).toList();
    }
    int missing = after.size() - before.size();
    if (missing < 0) {
      return null;
    }
    List<Size> sizes = new ArrayList<>();
    for (int axis = 0; axis < after.size(); axis++) {
      Size first = axis < missing ? Size.ONE : before.get(axis - missing);
      Size next = after.get(axis);
      if (!first.equals(next) && next.dependsOn(first)) {
        return null;
      }
      sizes.add(first.equals(next) || !first.isConstant() ? first : Size.unknown());
    }
    return sizes;
  }

  private static Axes body(Site s, Iteration scan, Axes outer) {
    Map<String, List<Size>> shapes = new HashMap<>();
    scan.carried().forEach(state -> shapes.put(state.before(), s.shape(state.input())));
    for (Iteration.Sliced input : scan.scanned()) {
      List<Size> slice = new ArrayList<>(s.shape(input.position()));
      slice.remove(Site.axis(input.axis(), slice.size()));
      shapes.put(input.slice(), slice);
    }
    GraphIndex index = s.index.inside(scan.body());
    for (int attempt = 0; attempt <= scan.carriedCount(); attempt++) {
      Axes body = outer.ofBody(index, shapes, Map.of());
      boolean steady = true;
      for (Iteration.Carried state : scan.carried()) {
        List<Size> before = Site.known(shapes.get(state.before()));
        Term after = body.term(state.after());
        List<Size> wider = Site.known(allowing(before, after.shape));
        shapes.put(state.before(), wider);
        steady &= wider.equals(before);
        Term result = withoutCopies(after);
        result.shape = result.shape == null ? wider : result.shape;
      }
      if (steady) {
        return body;
      }
    }
    throw new Site.Undecided();
  }

  private static Term withoutCopies(Term value) {
    return value.node != null && value.node.operator().equals("Identity")
        ? withoutCopies(value.operand(0))
        : value;
  }

  /** Where the body cannot be followed, its declaration still gives the rank. */
  private static List<Size> sizes(Term result, Graph body) {
    List<Size> found = withoutCopies(result).shape;
    if (found != null) {
      return found;
    }
    List<Dimension> declared = Inputs.declaredShape(Inputs.named(body.outputs(), result.name));
    return Site.known(declared).stream().map(size -> Size.unknown()).toList();
  }
}

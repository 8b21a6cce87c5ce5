package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.ScanRule;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Spread;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.TimeInputs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where time lies in a model with state pairs, and which nodes along it the pairs leave out. */
final class PairedTime {
  /** The value and the axis along which a recurrent node or a Scan steps. */
  private record Steps(Term over, int axis) {
    Size count() {
      return over.size(axis);
    }
  }

  private final Graph graph;
  private final Axes axes;
  private final Pairs pairs;
  private final List<Term> terms;
  private final Spread time;

  /** How many steps the paired nodes take in a run; null if no such node tells where time is. */
  private @Nullable Size pairedSteps;

  /** Takes the results of the nodes that may have been left out. */
  PairedTime(Graph graph, Axes axes, Pairs pairs, List<Term> terms) {
    this.graph = graph;
    this.axes = axes;
    this.pairs = pairs;
    this.terms = terms;
    Spread fromPairs = fromPairs();
    time = pairedSteps == null ? TimeInputs.spread(axes) : fromPairs;
  }

  /** Spreads time from the recurrent nodes that take a pair, or else from convolutions' caches. */
  private Spread fromPairs() {
    Spread spread = new Spread();
    for (Term term : terms) {
      Node node = term.node();
      Steps steps = steps(term);
      if (steps != null
          && IntStream.range(0, Pairs.stateCount(node)).anyMatch(i -> pairs.covers(node, i))) {
        spread.from(steps.over, steps.axis);
        pairedSteps = takesSingleSteps() ? pairedSteps : steps.count();
      }
    }
    for (Term term : pairedSteps == null ? terms : List.<Term>of()) {
      AxisRule rule = Description.of(term.node()).rule();
      int axis = rule == AxisRule.CONV || rule == AxisRule.POOL ? cachedAxis(term.operand(0)) : -1;
      if (axis >= 2 && term.shape() != null) {
        spread.from(term.operand(0), axis);
        pairedSteps = takesSingleSteps() ? pairedSteps : term.size(axis);
      }
    }
    return spread;
  }

  /** If so, anything longer that leads to a step, as samples lead to a frame, is in a window. */
  private boolean takesSingleSteps() {
    return Size.ONE.equals(pairedSteps);
  }

  /** Returns whether time is open, and some result runs along it or may do so. */
  boolean givesSequences() {
    return terms.stream().anyMatch(this::hasOpenTime)
        && pairs.results().stream()
            .map(axes::term)
            .anyMatch(result -> hasOpenTime(result) || mayHaveTime(result));
  }

  private boolean hasOpenTime(Term value) {
    Place place = time.placeIn(value);
    return !takesSingleSteps()
        && place != null
        && value.shape() != null
        && !value.size(place.axis()).isConstant();
  }

  /** Returns whether a result that time was not followed to has an open axis beside the batch. */
  private boolean mayHaveTime(Term result) {
    List<Size> found = result.shape();
    List<Dimension> declared = Inputs.declaredShape(Inputs.named(graph.outputs(), result.name()));
    long open =
        Math.min(
            found == null ? Long.MAX_VALUE : found.stream().filter(n -> !n.isConstant()).count(),
            declared == null
                ? Long.MAX_VALUE
                : declared.stream().filter(n -> !n.isFixed()).count());
    boolean openBatch =
        pairs.inputToOutput.keySet().stream()
            .anyMatch(state -> Inputs.isOpen(Inputs.named(graph.inputs(), state)));
    return open > (openBatch ? 1 : 0);
  }

  /** Returns the nodes that step along time or pad its past, with no pair to hand that on. */
  List<Node> leftOut() {
    // A layer that no pair leads to may run within the window, unless the results run along it.
    boolean known = pairedSteps != null || givesSequences();
    return terms.stream()
        .filter(term -> !pairs.covers(term.node()))
        .filter(term -> loops(term.node()) ? stepsAlong(term, known) : padsPast(term, known))
        .map(Term::node)
        .distinct()
        .toList();
  }

  /** Returns whether a node hands something on from one of its own steps to the next. */
  static boolean loops(Node node) {
    return Pairs.stateCount(node) > 0 || node.operator().equals("Loop");
  }

  private boolean stepsAlong(Term term, boolean known) {
    Node node = term.node();
    Steps steps = steps(term);
    boolean forward =
        Recurrence.hasStates(node) ? !Recurrence.stepsBackward(node) : ScanRule.isForward(node);
    if (steps == null) {
      return Recurrence.hasStates(node)
          ? forward
          : pairs.splitsLoop(node)
              || (known && term.operands().stream().anyMatch(this::hasOpenTime));
    }
    Size count = steps.count();
    if (takesSingleSteps() || !known) {
      return count.is(1);
    }
    // Where time was lost on the way to a forward node, that node may well step along it.
    boolean lost = forward && time.placeIn(steps.over) == null;
    return isTime(steps.over, steps.axis)
        || (lost && (!count.isConstant() || count.equals(pairedSteps)));
  }

  private boolean padsPast(Term term, boolean known) {
    for (Link link : term.links()) {
      Term padded = term.operand(link.operand());
      if (link.effect() instanceof Link.Window window
          && isCausal(window)
          && padded.isData()
          && cachedAxis(padded) != link.from()) {
        Size size = padded.size(link.from());
        boolean lost = time.placeIn(padded) == null && !size.isConstant();
        if (known
            ? (isTime(padded, link.from()) || lost) && (size.is(1) || !takesSingleSteps())
            : size.is(1) && window.after().is(0)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Padding on both sides is how a window ends, unless that in front covers the whole kernel. */
  private static boolean isCausal(Link.Window window) {
    return window.before() > 0
        && (window.after().offset() <= 0 || window.before() == window.extent() - 1);
  }

  /** Returns whether a value is a Concat that joins a cache to the front of time. */
  boolean joinsCache(Term term) {
    return term.equals(cacheIn(term)) && isTime(term, cachedAxis(term));
  }

  /** Returns the axis along which a value has a cache joined in front of it, or else −1. */
  private int cachedAxis(Term value) {
    Term joined = cacheIn(value);
    List<Size> shape = value.shape();
    return joined == null || shape == null || shape.isEmpty()
        ? -1
        : Math.floorMod(Nodes.integer(joined.node(), "axis", 0), shape.size());
  }

  /** Returns the Concat that has put a cache into a value, if there is one. */
  private @Nullable Term cacheIn(Term value) {
    if (!value.isComputed()) {
      return null;
    }
    Node node = value.node();
    if (node.operator().equals("Concat") && pairs.covers(node)) {
      return value;
    }
    return node.operator().matches("Pad|Identity|Cast|.*QuantizeLinear|.*DequantizeLinear")
        ? cacheIn(value.operand(0))
        : null;
  }

  /** Returns what a recurrent node or a Scan steps along, or null if that is not known. */
  private static @Nullable Steps steps(Term result) {
    if (!Recurrence.hasStates(result.node())) {
      return ScanRule.steps(result).stream()
          .findFirst()
          .map(link -> new Steps(result.operand(link.operand()), link.from()))
          .orElse(null);
    }
    List<Size> shape = result.operand(0).shape();
    return shape != null && shape.size() == 3
        ? new Steps(result.operand(0), Recurrence.timeAxis(result.node()))
        : null;
  }

  private boolean isTime(Term value, int axis) {
    Place place = time.placeIn(value);
    return place != null && place.axis() == axis;
  }
}

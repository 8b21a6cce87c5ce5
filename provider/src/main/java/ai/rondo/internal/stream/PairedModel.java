package ai.rondo.internal.stream;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Spread;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.TimeInputs;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells what the steps of a model with state pairs are. They are chunks of one sequence if the
 * model's results run along an open time axis, or if a node along time has a state that the pairs
 * leave out. Such a model must pass the {@link Timeline}, like one without pairs. Any other takes a
 * whole window at each step, and what it does within that window is its own affair.
 */
final class PairedModel {
  private final Model folded;
  private final Environment environment;
  private final Pairs pairs;

  /** The nodes but for those in a subgraph that the pairs cover. */
  private final Set<Node> nodes = Collections.newSetFromMap(new IdentityHashMap<>());

  private final Spread time = new Spread();

  /**
   * Whether the nodes that the pairs cover step once in each run. Anything longer that leads to
   * such a step, as samples lead to a frame, lies within a window.
   */
  private boolean singleSteps;

  private PairedModel(Model folded, Environment environment, Pairs pairs) {
    this.folded = folded;
    this.environment = environment;
    this.pairs = pairs;
    for (Node node : folded.graph().nodes()) {
      nodes.add(node);
      if (!pairs.covers(node)) {
        Graphs.subgraphs(node).forEach(body -> nodes.addAll(Graphs.allNodes(body)));
      }
    }
  }

  /**
   * Returns what becomes of time, or null for a model that takes a whole window at each step.
   *
   * @throws UnsupportedModelException naming the node, if chunks may differ from the whole
   */
  static @Nullable Timeline timeline(Model folded, Environment environment, Pairs pairs) {
    PairedModel model = new PairedModel(folded, environment, pairs);
    try {
      return model.needsAnalysis() ? model.analyse() : null;
    } catch (UnsupportedModelException e) {
      throw Refusals.besidePairs(e);
    }
  }

  /** Many frame models show by their nodes alone that they are complete, and so start sooner. */
  private boolean needsAnalysis() {
    boolean open =
        Inputs.required(folded.graph()).stream()
            .filter(input -> !pairs.inputToOutput.containsKey(input.name()))
            .anyMatch(input -> Inputs.declaredShape(input) == null || Inputs.isOpen(input));
    for (Node node : nodes) {
      boolean keepsSomething =
          Recurrence.hasStates(node)
              || node.operator().matches("Pad|Concat|ConvTranspose")
              || node.attributes().containsKey("auto_pad")
              || Nodes.integers(node, "pads").stream().anyMatch(amount -> amount > 0);
      if (keepsSomething && (open || !pairs.covers(node))) {
        return true;
      }
    }
    return false;
  }

  private @Nullable Timeline analyse() {
    Axes axes = Axes.of(folded, environment);
    List<Term> terms =
        axes.terms().stream()
            .filter(term -> term.isComputed() && nodes.contains(term.node()))
            .toList();
    boolean pairsTellTime = findTime(terms);
    Spread along = pairsTellTime ? time : TimeInputs.spread(axes);
    boolean sequence =
        terms.stream().anyMatch(term -> hasOpenTime(term, along))
            && pairs.results().stream()
                .map(axes::term)
                .anyMatch(result -> hasOpenTime(result, along) || mayHaveTime(result));
    // A layer that no pair leads to may run within the window, unless the results run along it.
    Spread sure = pairsTellTime || sequence ? along : time;
    List<Node> leftOut =
        terms.stream()
            .filter(term -> isLeftOut(term, sure, pairsTellTime))
            .map(Term::node)
            .distinct()
            .toList();
    if (leftOut.isEmpty() && !(sequence && pairs.arePlain() && !takesRanges())) {
      return null;
    }
    for (Node node : leftOut) {
      Refusals.checkDirection(node);
    }
    Timeline timeline = Timeline.of(withoutPairs(terms, along), environment, pairs);
    for (Node node : leftOut) {
      if (timeline.trace.carries().stream().noneMatch(carry -> carry.term().node().equals(node))) {
        throw Refusals.of(node, "the pairs leave out its state, and time cannot be followed to it");
      }
    }
    return timeline;
  }

  /**
   * Spreads time from the recurrent nodes that take a pair or, if there are none, from the caches
   * that convolutions read. Returns whether there is either.
   */
  private boolean findTime(List<Term> terms) {
    boolean found = false;
    for (Term term : terms) {
      Node node = term.node();
      if (Recurrence.hasStates(node)
          && IntStream.range(0, Recurrence.states(node).size()).anyMatch(i -> pairs.covers(node, i))
          && steps(term) != null) {
        time.from(term.operand(0), Recurrence.timeAxis(node));
        singleSteps |= Size.ONE.equals(steps(term));
        found = true;
      }
    }
    for (Term term : found ? List.<Term>of() : terms) {
      AxisRule rule = Description.of(term.node()).rule();
      int axis = rule == AxisRule.CONV || rule == AxisRule.POOL ? cachedAxis(term.operand(0)) : -1;
      if (axis >= 2) {
        time.from(term.operand(0), axis);
        singleSteps |= term.shape() != null && term.size(axis).is(1);
        found = true;
      }
    }
    return found;
  }

  /** Returns the axis along which a value has a cache joined in front of it, or else −1. */
  private int cachedAxis(Term value) {
    List<Size> shape = value.shape();
    if (!value.isComputed() || shape == null || shape.isEmpty()) {
      return -1;
    }
    Node node = value.node();
    if (node.operator().equals("Concat") && pairs.covers(node)) {
      return Math.floorMod(Nodes.integer(node, "axis", 0), shape.size());
    }
    return node.operator().matches("Pad|Identity|Cast") ? cachedAxis(value.operand(0)) : -1;
  }

  /** Returns the number of steps that a recurrent node takes, if its input's rank is known. */
  private static @Nullable Size steps(Term recurrent) {
    List<Size> shape = recurrent.operand(0).shape();
    return shape != null && shape.size() == 3
        ? shape.get(Recurrence.timeAxis(recurrent.node()))
        : null;
  }

  private boolean hasOpenTime(Term value, Spread time) {
    Place place = time.placeIn(value);
    return !singleSteps
        && place != null
        && value.shape() != null
        && !value.size(place.axis()).isConstant();
  }

  /** Returns whether a result that time was not followed to has an open axis beside the batch. */
  private boolean mayHaveTime(Term result) {
    Graph graph = folded.graph();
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

  /** Returns whether a node steps along time, or pads its past, and no pair hands that on. */
  private boolean isLeftOut(Term term, Spread time, boolean pairsTellTime) {
    Node node = term.node();
    if (pairs.covers(node)) {
      return false;
    }
    if (Recurrence.hasStates(node)) {
      boolean once = Size.ONE.equals(steps(term));
      return singleSteps
          ? once
          : isTime(term.operand(0), Recurrence.timeAxis(node), time) || (once && !pairsTellTime);
    }
    for (Link link : term.links()) {
      Term padded = term.operand(link.operand());
      if (link.effect() instanceof Link.Window window
          && isCausal(window)
          && isTime(padded, link.from(), time)
          && (!singleSteps || padded.size(link.from()).is(1))
          && cachedAxis(padded) != link.from()) {
        return true;
      }
    }
    return false;
  }

  /** Padding on both sides is how a window ends, unless that in front covers the whole kernel. */
  private static boolean isCausal(Link.Window window) {
    return window.before() > 0
        && (window.after().offset() <= 0 || window.before() == window.extent() - 1);
  }

  private static boolean isTime(Term value, int axis, Spread time) {
    Place place = time.placeIn(value);
    return place != null && place.axis() == axis;
  }

  /** A model that is quantised with its states exposed is meant to take each chunk's own range. */
  private boolean takesRanges() {
    return nodes.stream().anyMatch(node -> node.opType().startsWith("DynamicQuantize"));
  }

  /**
   * Returns the model as it would be written without pairs: zeros pad time in place of each cache,
   * and nothing is computed only to be handed on.
   */
  private Model withoutPairs(List<Term> terms, Spread time) {
    Set<Node> caches = Collections.newSetFromMap(new IdentityHashMap<>());
    List<String> needed = new ArrayList<>(pairs.results());
    for (Term term : terms) {
      Node node = term.node();
      if (node.operator().equals("Concat") && isTime(term, cachedAxis(term), time)) {
        caches.add(node);
      } else if (Recurrence.hasStates(node) && !term.isNested() && !term.name().isEmpty()) {
        needed.add(term.name());
      }
    }
    Graph graph = folded.graph();
    Emitter out = new Emitter(Names.builderBeside(folded));
    for (Node node : graph.nodes()) {
      List<String> inputs = new ArrayList<>(node.inputs());
      if (caches.contains(node)) {
        Wire cache = out.graph().wire(node.input(0));
        inputs.set(0, out.shape(cache).apply("ConstantOfShape").name());
      }
      out.graph().add(node.withInputs(inputs));
    }
    Graph padded = Graphs.joined(graph.withNodes(List.of()), out.graph().build());
    return folded.withGraph(
        Graphs.computing(padded, needed).withOutputs(Graphs.undeclared(pairs.results())));
  }
}

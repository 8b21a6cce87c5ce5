package ai.rondo.internal.stream;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.ScanRule;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.load.LoadedModel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  private final Map<String, Node> producers;

  private PairedModel(Model folded, Environment environment, Pairs pairs) {
    producers = Graphs.producers(folded.graph());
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
  static @Nullable Timeline timeline(LoadedModel loaded, Model folded, Pairs pairs) {
    PairedModel model = new PairedModel(folded, loaded.environment(), pairs);
    try {
      UnpairedCells.check(loaded);
      return !model.keepsItsOwnSchedule() && model.needsAnalysis() ? model.analyse() : null;
    } catch (UnsupportedModelException e) {
      throw Refusals.besidePairs(e);
    }
  }

  /**
   * A file that {@link StateExposer} wrote with a schedule is complete if its states are paired.
   */
  private boolean keepsItsOwnSchedule() {
    List<String> inputs = Graphs.names(folded.graph().inputs());
    List<String> results = pairs.results();
    return inputs.contains(Tally.END)
        && inputs.stream()
            .allMatch(input -> input.equals(Tally.END) || !results.contains(input + "_out"));
  }

  /** Many frame models show by their nodes alone that they are complete, and so start sooner. */
  private boolean needsAnalysis() {
    boolean open =
        Inputs.required(folded.graph()).stream()
            .filter(input -> !pairs.inputToOutput.containsKey(input.name()))
            .anyMatch(input -> Inputs.declaredShape(input) == null || Inputs.isOpen(input));
    for (Node node : nodes) {
      if (pairs.covers(node) ? open && mayTellTime(node) : mayKeepSomething(node)) {
        return true;
      }
    }
    return false;
  }

  private static boolean mayTellTime(Node covered) {
    return Pairs.stateCount(covered) > 0 || covered.operator().equals("Concat");
  }

  private boolean mayKeepSomething(Node node) {
    if (node.operator().equals("Concat")) {
      // It pads if it puts zeros in front, and those are a constant or are made from a shape.
      Node front = producers.get(node.input(0));
      return node.inputs().size() == 2
          && (front == null || front.operator().matches("ConstantOfShape|Identity|Cast|Expand"));
    }
    return PairedTime.loops(node)
        || node.operator().matches("Pad|ConvTranspose")
        || Nodes.text(node, "auto_pad", "").startsWith("SAME")
        || Nodes.integers(node, "pads").stream().anyMatch(amount -> amount > 0);
  }

  private @Nullable Timeline analyse() {
    Axes axes = Axes.of(folded, environment);
    List<Term> terms =
        axes.terms().stream()
            .filter(term -> term.isComputed() && nodes.contains(term.node()))
            .toList();
    PairedTime time = new PairedTime(folded.graph(), axes, pairs, terms);
    List<Node> leftOut = time.leftOut();
    boolean plain = pairs.arePlain() && terms.stream().noneMatch(this::isOpaquePairedScan);
    if (leftOut.isEmpty() && !(plain && time.givesSequences() && !takesRanges())) {
      return null;
    }
    leftOut.forEach(Refusals::checkDirection);
    Timeline timeline = Timelines.of(withoutPairs(terms, time), environment, pairs);
    List<Node> carried =
        timeline.trace.carries().stream().map(carry -> carry.term().node()).toList();
    for (Node node : leftOut) {
      // A schedule looks after every window along time.
      if (!carried.contains(node) && (timeline.schedule == null || PairedTime.loops(node))) {
        throw Refusals.of(node, "the pairs leave out its state, and time cannot be followed to it");
      }
    }
    if (!plain) {
      checkOwnWays(timeline, leftOut.get(0));
    }
    return timeline;
  }

  /**
   * A model that computes with its states may already make up for a running sum or a stride, which
   * a stream would then do twice. It also expects each frame in the step that brings it.
   */
  private void checkOwnWays(Timeline timeline, Node leftOut) {
    boolean clashes =
        timeline.schedule != null
            || timeline.trace.carries().stream()
                .anyMatch(
                    carry ->
                        carry.link().effect() == Link.Plain.SUMS
                            && pairs.feedsAState(carry.term().node()));
    if (clashes) {
      throw Refusals.of(
          leftOut,
          "the pairs leave out its state, which cannot be carried beside the model's own handling"
              + " of time");
    }
  }

  /** What the analysis cannot follow through a Scan whose states are all paired is its author's. */
  private boolean isOpaquePairedScan(Term term) {
    return term.node().operator().equals("Scan")
        && pairs.covers(term.node())
        && ScanRule.steps(term).isEmpty();
  }

  /** A model that is quantised with its states exposed is meant to take each chunk's own range. */
  private boolean takesRanges() {
    return nodes.stream().anyMatch(node -> node.opType().startsWith("DynamicQuantize"));
  }

  /**
   * Returns the model as it would be written without pairs: zeros pad time in place of each cache,
   * and nothing is computed only to be handed on.
   */
  private Model withoutPairs(List<Term> terms, PairedTime time) {
    Set<Node> caches = Collections.newSetFromMap(new IdentityHashMap<>());
    List<String> needed = new ArrayList<>(pairs.results());
    for (Term term : terms) {
      Node node = term.node();
      if (time.joinsCache(term)) {
        caches.add(node);
      } else if (Pairs.stateCount(node) > 0 && !term.isNested() && !term.name().isEmpty()) {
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

package ai.rondo.internal.stream;

import ai.rondo.Limits;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.Trace.Carry;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.graph.Renaming;
import ai.rondo.internal.load.Pipeline;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.stream.StateWriter.Use;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns all that a model's nodes need from earlier chunks into inputs and outputs, which follow the
 * model's own. {@link RecurrentStates}, {@link PastState}, {@link RunningCounts}, {@link
 * SteadyNodes} and {@link ScheduledNodes} give their names and shapes.
 *
 * <p>The analysis reads the folded model. Folding keeps the names of values, so the model that is
 * rewritten may be the unfolded one, in which weights can still be trained.
 */
public final class StateExposer {
  /**
   * A rewritten model.
   *
   * @param model the model
   * @param outputToInput the state pairs, in the order of the nodes
   * @param states where each state comes from
   */
  public record Exposed(Model model, Map<String, String> outputToInput, List<HiddenState> states) {
    /** Returns, by input name, the first states of a model that needs to know no batch size. */
    public Map<String, Tensor> emptyStates(Limits limits) {
      Map<String, Tensor> empty = new LinkedHashMap<>();
      for (ValueInfo input : model.graph().inputs()) {
        if (outputToInput.containsValue(input.name())) {
          int[] shape =
              Inputs.declaredAxes(input).stream()
                  .mapToInt(size -> Shapes.dimension(Math.max(size.size(), 0)))
                  .toArray();
          empty.put(input.name(), FirstStep.zeros(input, shape, limits, limits.maxRunBytes()));
        }
      }
      return empty;
    }
  }

  private final Timeline timeline;
  private final StateWriter out;

  /** What is still to be carried, by the name of the node's first output that has one. */
  private final Map<String, Carry> pending = new LinkedHashMap<>();

  /** Null for a steady model. */
  private final @Nullable ScheduledNodes scheduled;

  private StateExposer(Model model, Timeline timeline, Use use) {
    this.timeline = timeline;
    out = new StateWriter(model, timeline, use);
    Schedule schedule = timeline.schedule;
    if (schedule != null && (use == Use.TRAINING || (use == Use.FILE && out.opset() < 10))) {
      throw Refusals.of(
          timeline.trace.firstUnsteady().node(),
          "it has a stride or looks ahead, which "
              + (use == Use.FILE
                  ? "a file can follow only from opset 10 on"
                  : "training in chunks cannot follow"));
    }
    scheduled = schedule == null ? null : new ScheduledNodes(out, schedule);

    boolean keepsLast = (use == Use.STREAM || use == Use.IDLE) && timeline.knowsEmptyChunks();
    Set<Term> restorable = keepsLast ? madeFromStates() : Set.of();
    // The analysis saw zeros in place of each cache, so only the model's own nodes show the pairs.
    Set<String> paired =
        model.graph().nodes().stream()
            .filter(timeline.pairs::covers)
            .map(StateExposer::key)
            .collect(Collectors.toSet());
    for (Carry carry : timeline.trace.carries()) {
      Link.Effect effect = carry.link().effect();
      boolean needed =
          effect instanceof Link.Window
              ? schedule == null && !paired.contains(key(carry.term().node()))
              : effect != Link.Plain.LAST
                  || (schedule == null
                      && keepsLast
                      && !restorable.contains(carry.term().operand(0)));
      if (needed) {
        pending.put(key(carry.term().node()), carry);
      }
    }
  }

  /**
   * Returns the model, normalized, with its states exposed for any runtime.
   *
   * @throws UnsupportedModelException naming the node, if the model cannot be streamed
   */
  public static Model expose(Model model) {
    Pipeline pipeline = new Pipeline(model, Environment.plain());
    Model raised = pipeline.raised();
    Model outline = pipeline.outline(raised);
    Timeline timeline = ofFile(outline, pipeline.environment());
    boolean opened = !timeline.folded.graph().nodes().equals(outline.graph().nodes());
    return rewrite(opened ? timeline.folded : raised, timeline, Use.FILE).model();
  }

  /** A file keeps its own form, with constant Reshape targets too, unless only another streams. */
  static Timeline ofFile(Model outline, Environment environment) {
    try {
      return Timelines.of(outline, environment).bySingleFrames();
    } catch (UnsupportedModelException e) {
      return Timelines.ofBestForm(outline, environment).bySingleFrames();
    }
  }

  /** Rewrites a model, whose cells the trainer has raised, for truncated backpropagation. */
  public static Exposed forTraining(Model model, Environment environment) {
    Pipeline pipeline = new Pipeline(model, environment);
    Model source = pipeline.source();
    return rewrite(source, Timelines.of(pipeline.outline(source), environment), Use.TRAINING);
  }

  static Exposed rewrite(Model model, Timeline timeline, Use use) {
    return new StateExposer(model, timeline, use).rewrite(model);
  }

  private Exposed rewrite(Model model) {
    Graph graph = model.graph();
    Map<String, String> replaced =
        scheduled != null
            ? scheduled.replaced
            : out.use == Use.IDLE ? standInFrames(graph) : Map.of();
    for (Node node : graph.nodes()) {
      out.owner = node;
      add(node, replaced);
    }
    if (!pending.isEmpty()) {
      throw Refusals.of(
          pending.values().iterator().next().term().node(),
          "it lies inside an If; fold the model's constants first");
    }
    Graph own =
        graph
            .withNodes(List.of())
            .withInputs(graph.inputs().stream().map(this::analysed).toList())
            .withOutputs(graph.outputs().stream().map(this::withRealFrames).toList());
    Graph exposed = Graphs.prune(Graphs.joined(own, out.graph().build()));
    if (scheduled != null) {
      exposed = withOutputNames(exposed, graph.outputs());
    }

    Model result = model.withOpset("", out.opset()).withGraph(exposed);
    if (Graphs.anyNode(exposed.nodes(), node -> node.domain().equals(Domains.RONDO))) {
      result = result.withOpset(Domains.RONDO, 1);
    }
    return new Exposed(result, out.outputToInput, out.states);
  }

  /** Adds a node, which reads some other values in place of the model's own. */
  private void add(Node written, Map<String, String> replaced) {
    Term result = timeline.axes.find(key(written));
    Carry carry = pending.remove(key(written));
    if (scheduled != null && result == null && carry == null) {
      // The analysis leaves out what only makes the next state of a pair.
      if (timeline.pairs != Pairs.NONE) {
        scheduled.checkUnanalysed(written);
      }
      out.graph().add(written);
      return;
    }
    Node node = replaced.isEmpty() ? written : Renaming.of(written, replaced);
    if (scheduled != null) {
      node = scheduled.prepare(node, carry != null ? carry.term() : Objects.requireNonNull(result));
    }
    if (node != null && carry != null) {
      expose(node, carry);
    } else if (node != null) {
      out.graph().add(node);
    }
  }

  private void expose(Node node, Carry carry) {
    Link.Effect effect = carry.link().effect();
    if (effect instanceof Link.Window window) {
      new SteadyNodes(out, node, carry).exposePast(window.before());
    } else if (effect == Link.Plain.LAST) {
      new SteadyNodes(out, node, carry).exposeLast();
    } else if (effect == Link.Plain.SUMS) {
      RunningCounts.exposeTotal(out, node, carry.term());
    } else if (effect == Link.Plain.POSITIONS) {
      RunningCounts.exposePositions(out, node, carry.term());
    } else if (Recurrence.takesPast(node)) {
      new PastState(out, node, carry.term()).expose();
    } else if (!Recurrence.isRecurrent(node)) {
      new ScanStates(out, node, carry.term()).expose();
    } else {
      new RecurrentStates(out, node, carry.term()).expose(out.next("recurrent"));
    }
  }

  /** Returns the values whose last frame follows from recurrent states, and so need not be kept. */
  private Set<Term> madeFromStates() {
    Map<Term, Carry> carries = new HashMap<>();
    timeline.trace.carries().forEach(carry -> carries.put(carry.term(), carry));
    Set<Term> made = new HashSet<>();
    for (Term term : timeline.axes.terms()) {
      boolean fromStates =
          carries.containsKey(term)
              ? Recurrence.isRecurrent(term.node()) && RecurrentStates.endsInState(term.node())
              : term.isComputed()
                  && term.operands().stream()
                      .allMatch(
                          operand ->
                              made.contains(operand)
                                  || !(timeline.trace.role(operand) instanceof Frames));
      if (fromStates) {
        made.add(term);
      }
    }
    return made;
  }

  /** Many nodes cannot run on nothing, so an empty chunk runs as one frame of zeros. */
  private Map<String, String> standInFrames(Graph graph) {
    Map<String, String> standIns = new HashMap<>();
    for (ValueInfo input : graph.inputs()) {
      Term term = timeline.axes.term(input.name());
      if (timeline.trace.role(term) instanceof Frames frames) {
        standIns.put(input.name(), out.standIn(term, frames.place()).name());
      }
    }
    return standIns;
  }

  /**
   * Drops an output's made-up frames. An empty chunk also hands each paired state on as it came.
   */
  private ValueInfo withRealFrames(ValueInfo output) {
    for (Map.Entry<String, String> pair : timeline.pairs.inputToOutput.entrySet()) {
      if (pair.getValue().equals(output.name())) {
        return out.use == Use.IDLE
            ? ValueInfo.undeclared(out.graph().wire(pair.getKey()).apply("Identity").name())
            : output;
      }
    }
    Term term = timeline.axes.term(output.name());
    if (!(timeline.trace.role(term) instanceof Frames frames)
        || (scheduled == null && out.use != Use.IDLE)) {
      return output;
    }
    int axis = frames.place().axis();
    if (scheduled == null) {
      return ValueInfo.undeclared(out.slice(out.graph().wire(output.name()), axis, 0, 0).name());
    }
    List<Dimension> shape = new ArrayList<>(Inputs.declaredAxes(output));
    ValueInfo real = ValueInfo.of(scheduled.output(term, axis).name(), output.type());
    if (axis >= shape.size()) {
      return real;
    }
    shape.set(axis, Dimension.of(""));
    return Inputs.withShape(real, shape);
  }

  /**
   * Gives the outputs their own names back. The annotations of inner values are dropped, since the
   * lengths that they declare no longer hold.
   */
  private Graph withOutputNames(Graph exposed, List<ValueInfo> outputs) {
    Map<String, String> names = new HashMap<>();
    for (int i = 0; i < outputs.size(); i++) {
      String own = outputs.get(i).name();
      String real = exposed.outputs().get(i).name();
      Term term = timeline.axes.find(own);
      if (!real.equals(own) && term != null && term.isComputed()) {
        names.put(own, out.graph().freshName(own));
        names.put(real, own);
      }
    }
    Graph renamed = Renaming.of(exposed, names);
    return new Graph(
        renamed.name(),
        renamed.inputs(),
        renamed.outputs(),
        renamed.initializers(),
        renamed.nodes(),
        Extras.none());
  }

  /**
   * Returns an input as the analysis took it. A stream also opens its time axis, if the model fixes
   * that without need, and so does a file whose chunks give other lengths than they take.
   */
  private ValueInfo analysed(ValueInfo written) {
    ValueInfo input = Inputs.named(timeline.folded.graph().inputs(), written.name());
    Place place = timeline.inputs.places().get(input.name());
    List<Dimension> shape = new ArrayList<>(Inputs.declaredAxes(input));
    if (place == null
        || shape.isEmpty()
        || !shape.get(place.axis()).isFixed()
        || timeline.fixedLength().isPresent()
        || (out.use != Use.STREAM && out.use != Use.IDLE && scheduled == null)) {
      return input;
    }
    shape.set(place.axis(), Dimension.of("time"));
    return Inputs.withShape(input, shape);
  }

  private static String key(Node node) {
    return node.outputs().stream().filter(name -> !name.isEmpty()).findFirst().orElse("");
  }
}

package ai.rondo.internal.stream;

import ai.rondo.Limits;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.Trace.Carry;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.Pipeline;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.graph.Renaming;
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

/**
 * Turns all that a model's nodes need from earlier chunks into inputs and outputs, which follow the
 * model's own. {@link RecurrentStates} and {@link FrameStates} give their names and shapes.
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

  private int recurrentNodes;
  private int paddingNodes;
  private int pickingNodes;

  private StateExposer(Model model, Timeline timeline, Use use) {
    this.timeline = timeline;
    out = new StateWriter(model, timeline, use);
    boolean keepsLast = (use == Use.STREAM || use == Use.IDLE) && timeline.knowsEmptyChunks();
    Set<Term> restorable = keepsLast ? madeFromStates() : Set.of();
    for (Carry carry : timeline.trace.carries()) {
      if (carry.link().effect() instanceof Link.Window
          && timeline.pairs.covers(carry.term().node())) {
        continue;
      }
      if (carry.link().effect() != Link.Plain.LAST
          || (keepsLast && !restorable.contains(carry.term().operand(0)))) {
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
    return exposeInSource(new Pipeline(model, Environment.plain()), Use.FILE).model();
  }

  /** Rewrites a model for truncated backpropagation, with nothing folded. */
  public static Exposed forTraining(Model model, Environment environment) {
    return exposeInSource(new Pipeline(model, environment), Use.TRAINING);
  }

  private static Exposed exposeInSource(Pipeline pipeline, Use use) {
    return rewrite(pipeline.source(), Timeline.of(pipeline.outline(), pipeline.environment()), use);
  }

  static Exposed rewrite(Model model, Timeline timeline, Use use) {
    return new StateExposer(model, timeline, use).rewrite(model);
  }

  private Exposed rewrite(Model model) {
    Graph graph = model.graph();
    Map<String, String> standIns = out.use == Use.IDLE ? standInFrames(graph) : Map.of();
    for (Node node : graph.nodes()) {
      add(standIns.isEmpty() ? node : Renaming.of(node, standIns));
    }
    if (!pending.isEmpty()) {
      throw Refusals.of(
          pending.values().iterator().next().term().node(),
          "it lies inside an If; fold the model's constants first");
    }
    Graph own = graph.withNodes(List.of());
    if (out.use == Use.IDLE) {
      own = own.withOutputs(graph.outputs().stream().map(this::withoutFrames).toList());
    }
    own = own.withInputs(graph.inputs().stream().map(this::analysed).toList());
    Graph exposed = Graphs.prune(Graphs.joined(own, out.graph().build()));
    Model result = model.withOpset("", out.opset()).withGraph(exposed);
    if (Graphs.anyNode(exposed.nodes(), node -> node.domain().equals("ai.rondo"))) {
      result = result.withOpset("ai.rondo", 1);
    }
    return new Exposed(result, out.outputToInput, out.states);
  }

  private void add(Node node) {
    Carry carry = pending.remove(key(node));
    if (carry == null) {
      out.graph().add(node);
    } else if (carry.link().effect() instanceof Link.Window window) {
      new FrameStates(out, node, carry).exposePast(paddingNodes++, window.before());
    } else if (carry.link().effect() == Link.Plain.LAST) {
      new FrameStates(out, node, carry).exposeLast(pickingNodes++);
    } else {
      new RecurrentStates(out, node, carry.term()).expose(recurrentNodes++);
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
      if (timeline.trace.role(term) instanceof Frames frames
          && input.type() instanceof ValueType.OfTensor type) {
        Place place = frames.place();
        Wire frame =
            out.zerosLike(
                out.graph().wire(input.name()),
                type.elementType(),
                Objects.requireNonNull(term.shape()).size(),
                place.axis(),
                place.outer().times(place.inner()).offset());
        standIns.put(input.name(), frame.name());
      }
    }
    return standIns;
  }

  /** An empty chunk gives no frames, and hands each paired state on as it came. */
  private ValueInfo withoutFrames(ValueInfo output) {
    for (Map.Entry<String, String> pair : timeline.pairs.inputToOutput.entrySet()) {
      if (pair.getValue().equals(output.name())) {
        return ValueInfo.undeclared(out.graph().wire(pair.getKey()).apply("Identity").name());
      }
    }
    return timeline.trace.role(timeline.axes.term(output.name())) instanceof Frames frames
        ? ValueInfo.undeclared(
            out.slice(out.graph().wire(output.name()), frames.place().axis(), 0, 0).name())
        : output;
  }

  /**
   * Returns an input as the analysis took it. A stream also opens its time axis, if the model fixes
   * that without need.
   */
  private ValueInfo analysed(ValueInfo written) {
    ValueInfo input = Inputs.named(timeline.folded.graph().inputs(), written.name());
    Place place = timeline.inputs.places().get(input.name());
    List<Dimension> shape = new ArrayList<>(Inputs.declaredAxes(input));
    if (place == null
        || shape.isEmpty()
        || !shape.get(place.axis()).isFixed()
        || timeline.fixedLength().isPresent()
        || (out.use != Use.STREAM && out.use != Use.IDLE)) {
      return input;
    }
    shape.set(place.axis(), Dimension.of("time"));
    return Inputs.withShape(input, shape);
  }

  private static String key(Node node) {
    return node.outputs().stream().filter(name -> !name.isEmpty()).findFirst().orElse("");
  }
}

package ai.rondo.internal.stream;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Role;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.TimeInputs;
import ai.rondo.internal.axes.Trace;
import ai.rondo.internal.axes.Trace.Carry;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What becomes of time in a model that can be streamed. */
final class Timeline {
  final Model folded;
  final TimeInputs inputs;
  final Axes axes;
  final Trace trace;

  /** What the model hands on by itself. */
  final Pairs pairs;

  /** The length of time: a symbol, or a constant if the model can take no other. */
  final Size length;

  /** When each value has which frames; null if the trace is steady, or has a doubt. */
  final @Nullable Schedule schedule;

  /** For a model that is steady only in whole stacks of frames: its timeline for single frames. */
  private @Nullable Timeline unstacked;

  /** The axes under the model's own declarations. */
  private final Axes declared;

  private Timeline(
      Model folded,
      Environment environment,
      Pairs pairs,
      Axes declared,
      TimeInputs inputs,
      Size length) {
    this.pairs = pairs;
    this.folded = folded;
    this.inputs = inputs;
    this.length = length;
    this.declared = declared;
    Map<String, Role> roles = new HashMap<>();
    inputs.lengths().forEach(name -> roles.put(name, Role.Plain.ROW_LENGTHS));
    inputs.places().forEach((name, place) -> roles.put(name, new Frames(place, 0, 0, false)));
    axes = length.isConstant() ? declared : new Axes(folded, environment, shapes(declared), true);
    try {
      trace = new Trace(axes, length, roles, TimeInputs.spread(axes));
      folded.graph().outputs().forEach(output -> trace.checkOutput(axes.term(output.name())));
    } catch (Trace.Mixing e) {
      throw Refusals.of(e.node(), String.valueOf(e.getMessage()));
    }
    checkCarries();
    checkSteps();
    Decoders.check(this);
    ScanStates.check(this);
    folded.graph().outputs().forEach(output -> checkOrder(axes.term(output.name())));
    schedule =
        trace.isSteady() || !isSchedulable()
            ? null
            : new Schedule(axes, trace, length, new GraphIndex(folded));
  }

  /**
   * Analyses a folded model. If time cannot be followed for all the inputs that it declares, it may
   * be for chunks of whole stacks of frames, or for narrower inputs, which {@link #folded} then
   * declares.
   *
   * @throws UnsupportedModelException naming the node, unless chunks are shown to equal the whole
   */
  static Timeline of(Model folded, Environment environment) {
    return of(folded, environment, Pairs.NONE);
  }

  /** Analyses what {@link PairedModel} leaves of a model with state pairs. */
  static Timeline of(Model folded, Environment environment, Pairs pairs) {
    Refusals.checkNesting(folded.graph());
    Timeline declared = analyse(folded, environment, pairs, false);
    Term doubt = declared.trace.doubt();
    // A model of one fixed length has no longer whole that its chunks could differ from.
    if (declared.length.isConstant()) {
      return declared;
    }
    if (doubt == null) {
      return declared.withBestSteps(environment);
    }
    List<Supplier<Timeline>> attempts = new ArrayList<>();
    attempts.add(() -> analyse(folded, environment, pairs, true));
    for (List<ValueInfo> inputs : NarrowerInputs.of(folded, environment, doubt)) {
      attempts.add(
          () ->
              analyse(
                  folded.withGraph(folded.graph().withInputs(inputs)), environment, pairs, false));
    }
    Timeline stacking = null;
    for (Supplier<Timeline> attempt : attempts) {
      try {
        Timeline narrower = attempt.get();
        if (narrower.knowsAnyLength() && !narrower.stacksAt(doubt.name())) {
          return narrower.withBestSteps(environment);
        }
        // A Reshape to [-1, 2, F] would stack the frames of one row, but is more likely for two
        // rows.
        stacking = stacking == null && narrower.knowsAnyLength() ? narrower : stacking;
      } catch (UnsupportedModelException e) {
        // The refusal below names the node that stood in the way of the model as it is declared.
      }
    }
    if (stacking != null) {
      return stacking.withBestSteps(environment);
    }
    throw Refusals.of(
        doubt.node(), doubt.obstacle().orElse("Rondo cannot tell whether it mixes time steps"));
  }

  private boolean stacksAt(String value) {
    Term term = axes.find(value);
    Schedule.Feed feed =
        schedule == null || term == null || !term.isRegrouped() ? null : schedule.feed(term);
    return feed != null && !feed.reaches().isEmpty();
  }

  /**
   * Chooses what a step is, in a model that stacks frames. It may be a whole stack, if the model is
   * then steady and nothing can depend on an unfinished one. Otherwise it is a single frame.
   */
  private Timeline withBestSteps(Environment environment) {
    Timeline single = with(inputs.unstacked(), environment);
    Timeline stacked =
        schedule == null
            ? this
            : with(Objects.requireNonNull(TimeInputs.in(declared, true)), environment);
    if (single == null || stacked == null || stacked == single || stacked.schedule != null) {
      return single != null ? single : this;
    }
    if (single.schedule == null
        || !single.schedule.countsOnlyGroupsOf(
            stacked.frames() / single.frames(), single.outputs())) {
      return single;
    }
    stacked.unstacked = single;
    return stacked;
  }

  /** Returns the timeline for other steps, or null if time cannot be followed in those. */
  private @Nullable Timeline with(TimeInputs other, Environment environment) {
    try {
      Timeline timeline =
          other.places().equals(inputs.places())
              ? this
              : new Timeline(folded, environment, pairs, declared, other, Size.unknown());
      return timeline.knowsAnyLength() ? timeline : null;
    } catch (UnsupportedModelException e) {
      return null;
    }
  }

  /** Returns the timeline for a caller that cannot keep frames waiting until a stack is full. */
  Timeline bySingleFrames() {
    return unstacked != null && folded.opsets().getOrDefault("", 0) >= 10 ? unstacked : this;
  }

  /** Returns how many frames of the first input with a time axis make a step. */
  long frames() {
    return inputs.places().values().stream().mapToLong(Place::frames).findFirst().orElse(1);
  }

  /** Throws if the model could not run on so many steps, and so many frames of one more. */
  void checkEnd(long steps, long rest) {
    if (unstacked != null && rest % unstacked.frames() == 0) {
      unstacked.checkEnd((steps * frames() + rest) / unstacked.frames(), 0);
    } else if (rest != 0) {
      throw Schedule.cannotEnd(
          steps * frames() + rest, "the model takes them in groups of " + frames());
    } else if (schedule != null) {
      schedule.checkEnd(steps);
    }
  }

  private static Timeline analyse(
      Model folded, Environment environment, Pairs pairs, boolean fromLast) {
    Axes declared = new Axes(folded, environment, Axes.declaredShapes(folded), true);
    TimeInputs inputs = TimeInputs.in(declared, fromLast);
    if (inputs == null) {
      throw Refusals.nothingToCarry(folded.graph());
    }
    try {
      Timeline open = new Timeline(folded, environment, pairs, declared, inputs, Size.unknown());
      // An export often fixes the length that its example had, and nothing in it needs that length.
      if (!inputs.steps().isConstant() || (open.knowsAnyLength() && !pairs.mayNeedOneLength())) {
        return open;
      }
    } catch (UnsupportedModelException e) {
      if (!inputs.steps().isConstant()) {
        throw e;
      }
    }
    return new Timeline(folded, environment, pairs, declared, inputs, inputs.steps());
  }

  /** Throws if strides and look-ahead cannot be followed, and returns false if a doubt is left. */
  private boolean isSchedulable() {
    Node node = trace.firstUnsteady().node();
    if (length.isConstant()) {
      throw Refusals.of(
          node,
          "it has a stride or looks ahead, and the model takes only "
              + length.offset()
              + " steps; export it with a dynamic time axis");
    }
    if (!inputs.lengths().isEmpty()) {
      throw Refusals.of(
          node,
          "it has a stride or looks ahead, and with sequence_lens a chunk may end in padding");
    }
    if (!hasWholeInputAxes()) {
      throw Refusals.of(
          node, "it has a stride or looks ahead, and time has no axis of its own in the inputs");
    }
    return trace.doubt() == null;
  }

  /** Returns whether there are inputs with time, and none of them has its rows on the same axis. */
  boolean hasWholeInputAxes() {
    return !inputs.places().isEmpty()
        && inputs.places().values().stream().allMatch(place -> place.positionsPerFrame().is(1));
  }

  /** Returns the model's outputs, but for those that are the next states of pairs. */
  List<Term> outputs() {
    return folded.graph().outputs().stream().map(output -> axes.term(output.name())).toList();
  }

  /**
   * Returns each open size of the inputs, other than time, with an input and an axis that have it.
   */
  Map<Size, Map.Entry<String, Integer>> inputSizes() {
    Map<Size, Map.Entry<String, Integer>> sizes = new LinkedHashMap<>();
    for (ValueInfo input : Inputs.required(folded.graph())) {
      List<Size> shape = Objects.requireNonNullElse(axes.term(input.name()).shape(), List.of());
      for (int axis = 0; axis < shape.size(); axis++) {
        if (!shape.get(axis).isConstant() && !shape.get(axis).dependsOn(length)) {
          sizes.putIfAbsent(shape.get(axis), Map.entry(input.name(), axis));
        }
      }
    }
    return sizes;
  }

  /** Returns the only number of steps that the model can take, if there is just one. */
  OptionalLong fixedLength() {
    return length.isConstant() ? OptionalLong.of(length.offset()) : OptionalLong.empty();
  }

  private boolean knowsAnyLength() {
    return !length.isConstant() && trace.doubt() == null;
  }

  /** Returns whether the analysis knows what every output is for a chunk without steps. */
  boolean knowsEmptyChunks() {
    return knowsAnyLength() && trace.carries().stream().noneMatch(carry -> carry.term().isNested());
  }

  /** Returns the name that an input gives to a dimension of this size, or else none. */
  Dimension dimension(Size size) {
    if (size.isConstant()) {
      return Dimension.of(size.offset());
    }
    for (ValueInfo input : Inputs.required(folded.graph())) {
      List<Dimension> declared = Inputs.declaredShape(input);
      List<Size> shape = axes.term(input.name()).shape();
      if (declared != null && shape != null && shape.contains(size)) {
        return Dimension.of(declared.get(shape.indexOf(size)).symbol());
      }
    }
    return Dimension.of("");
  }

  private Map<String, List<Size>> shapes(Axes declared) {
    Map<String, List<Size>> shapes = new HashMap<>();
    for (ValueInfo input : Inputs.required(folded.graph())) {
      List<Size> known = declared.term(input.name()).shape();
      Place place = inputs.places().get(input.name());
      if (known != null) {
        List<Size> shape = new ArrayList<>(known);
        if (place != null) {
          shape.set(place.axis(), length.times(place.outer()).times(place.inner()));
        }
        shapes.put(input.name(), shape);
      }
    }
    return shapes;
  }

  private void checkCarries() {
    if (trace.isSteady()
        && trace.carries().stream().allMatch(carry -> carry.link().effect() == Link.Plain.LAST)) {
      throw Refusals.nothingToCarry(folded.graph());
    }
    for (Carry carry : trace.carries()) {
      Link.Effect effect = carry.link().effect();
      if (effect != Link.Plain.STEPS && effect != Link.Plain.LAST && !inputs.lengths().isEmpty()) {
        throw Refusals.of(
            carry.term().node(),
            "it needs each row's past frames, and with sequence_lens a chunk may end in padding");
      }
    }
  }

  /** A forward node may step across time only along a fixed axis, when time is known to be open. */
  private void checkSteps() {
    for (Term term : TimeInputs.recurrentTerms(axes).toList()) {
      Term x = term.operand(0);
      int stepped = Recurrence.timeAxis(term.node());
      boolean across = trace.role(x) instanceof Frames frames && frames.place().axis() != stepped;
      boolean clear =
          !inputs.steps().isConstant() && x.size(stepped).isConstant() && !x.size(stepped).is(1);
      if (across && !clear && Recurrence.isForward(term.node())) {
        throw Refusals.of(
            term.node(), "it steps along another axis than the recurrent node before it");
      }
    }
  }

  /**
   * An output may list the frames row by row, as a head on flattened rows does, but no other way.
   */
  private void checkOrder(Term output) {
    if (output.isComputed()
        && trace.role(output) instanceof Frames frames
        && !frames.place().outer().is(1)) {
      Size outer = frames.place().outer();
      if (TimeInputs.recurrentTerms(axes)
          .map(term -> term.operand(0).size(1 - Recurrence.timeAxis(term.node())))
          .noneMatch(outer::equals)) {
        throw Refusals.of(
            output.node(),
            "it interleaves time with another axis, so the outputs of chunks cannot be joined");
      }
    }
  }
}

package ai.rondo.internal.stream;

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
import org.jspecify.annotations.Nullable;

/** What becomes of time in a model that can be streamed. {@link Timelines} finds one. */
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
  @Nullable Timeline unstacked;

  /** The axes under the model's own declarations. */
  final Axes declared;

  Timeline(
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
    inputs.places().keySet().forEach(input -> checkOrder(axes.term(input)));
    outputs().forEach(this::checkOrder);
    schedule =
        trace.isSteady() || !isSchedulable()
            ? null
            : new Schedule(axes, trace, length, new GraphIndex(folded));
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

  /** Throws if strides and look-ahead cannot be followed, and returns false if a doubt is left. */
  private boolean isSchedulable() {
    Node node = trace.firstUnsteady().node();
    if (length.isConstant()) {
      throw Refusals.of(
          node,
          "it has a stride or looks ahead, and the model needs its fixed length; export it with a"
              + " dynamic time axis");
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
  private boolean hasWholeInputAxes() {
    return !inputs.places().isEmpty()
        && inputs.places().values().stream().allMatch(place -> place.positionsPerFrame().is(1));
  }

  /** Returns whether a stream can keep frames for a later step, and can run without any. */
  boolean canHoldFrames() {
    return knowsEmptyChunks() && hasWholeInputAxes();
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

  boolean knowsAnyLength() {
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
      boolean skipsPadding =
          effect == Link.Plain.LAST
              || (effect == Link.Plain.STEPS && !Recurrence.takesPast(carry.term().node()));
      if (!skipsPadding && !inputs.lengths().isEmpty()) {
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
   * An input or output may list the frames row by row, as a head on flattened rows does, but no
   * other way.
   */
  private void checkOrder(Term port) {
    if (!(trace.role(port) instanceof Frames frames)
        || frames.place().outer().is(1)
        || (length.isConstant() && !port.isComputed())) {
      return;
    }
    Place rows = TimeInputs.rows(axes).placeIn(port);
    boolean byRows =
        (rows == null ? frames.place().axis() == 0 : rows.axis() == frames.place().axis())
            && TimeInputs.recurrentTerms(axes)
                .map(term -> term.operand(0).size(1 - Recurrence.timeAxis(term.node())))
                .anyMatch(frames.place().outer()::equals);
    if (!byRows) {
      throw port.isComputed()
          ? Refusals.of(
              port.node(),
              "it interleaves time with another axis, so the outputs of chunks cannot be joined")
          : Refusals.of(
              axes.terms().stream()
                  .filter(term -> term.isRegrouped() && term.isData())
                  .findFirst()
                  .orElseThrow()
                  .node(),
              "it cuts input \""
                  + port.name()
                  + "\" into parts that run side by side, so a chunk of it is no piece of time");
    }
  }
}

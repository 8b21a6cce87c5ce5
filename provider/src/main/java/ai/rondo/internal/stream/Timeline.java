package ai.rondo.internal.stream;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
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
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** What becomes of time in a model that can be streamed. */
final class Timeline {
  final Model folded;
  final TimeInputs inputs;
  final Axes axes;
  final Trace trace;

  /** What the model hands on by itself. */
  final Pairs pairs;

  /** The length of time: a symbol, or a constant if the model can take no other. */
  private final Size length;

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
    folded.graph().outputs().forEach(output -> checkOrder(axes.term(output.name())));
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
    if (doubt == null || declared.length.isConstant()) {
      return declared;
    }
    List<Supplier<Timeline>> attempts = new ArrayList<>();
    attempts.add(() -> analyse(folded, environment, pairs, true));
    for (List<ValueInfo> inputs : NarrowerInputs.of(folded, environment, doubt)) {
      attempts.add(
          () ->
              analyse(
                  folded.withGraph(folded.graph().withInputs(inputs)), environment, pairs, false));
    }
    for (Supplier<Timeline> attempt : attempts) {
      try {
        Timeline narrower = attempt.get();
        if (narrower.knowsAnyLength()) {
          return narrower;
        }
      } catch (UnsupportedModelException e) {
        // The refusal below names the node that stood in the way of the model as it is declared.
      }
    }
    throw Refusals.of(
        doubt.node(), doubt.obstacle().orElse("Rondo cannot tell whether it mixes time steps"));
  }

  private static Timeline analyse(
      Model folded, Environment environment, Pairs pairs, boolean fromLast) {
    Axes declared = new Axes(folded, environment, Axes.declaredShapes(folded), true);
    TimeInputs inputs = TimeInputs.in(declared, fromLast);
    if (inputs == null) {
      throw Refusals.nothingToCarry(folded.graph());
    }
    if (!inputs.steps().isConstant()) {
      return new Timeline(folded, environment, pairs, declared, inputs, Size.unknown());
    }
    Timeline fixed = new Timeline(folded, environment, pairs, declared, inputs, inputs.steps());
    if (!pairs.inputToOutput.isEmpty()) {
      // The nodes that make the next states are not analysed, and may need the length.
      return fixed;
    }
    try {
      // An export often fixes the length that its example had, and nothing in it needs that length.
      Timeline open = new Timeline(folded, environment, pairs, declared, inputs, Size.unknown());
      return open.knowsAnyLength() ? open : fixed;
    } catch (UnsupportedModelException needsItsLength) {
      return fixed;
    }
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
    if (trace.carries().stream().allMatch(carry -> carry.link().effect() == Link.Plain.LAST)) {
      throw Refusals.nothingToCarry(folded.graph());
    }
    for (Carry carry : trace.carries()) {
      if (carry.link().effect() instanceof Link.Window && !inputs.lengths().isEmpty()) {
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

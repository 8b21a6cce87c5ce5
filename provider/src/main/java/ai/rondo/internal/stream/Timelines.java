package ai.rondo.internal.stream;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.TimeInputs;
import ai.rondo.internal.compile.Environment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Looks for the reading of a model's inputs under which it can be streamed. */
final class Timelines {
  private Timelines() {}

  /**
   * Analyses a folded model. If time cannot be followed for all the inputs that it declares, it may
   * be for chunks of whole stacks of frames, or for narrower inputs, which {@link Timeline#folded}
   * then declares.
   *
   * @throws UnsupportedModelException naming the node, unless chunks are shown to equal the whole
   */
  static Timeline of(Model folded, Environment environment) {
    return of(folded, environment, Pairs.NONE);
  }

  /**
   * Analyses a folded model or else, if that is refused or takes only one length, a form of it that
   * computes the same. The timeline's {@code folded} is the form that was chosen.
   */
  static Timeline ofBestForm(Model folded, Environment environment) {
    try {
      Timeline timeline = of(folded, environment);
      return timeline.fixedLength().isEmpty()
          ? timeline
          : FixedLengths.opened(folded, environment).orElse(timeline);
    } catch (UnsupportedModelException refusal) {
      Model picking = FirstFrames.byPosition(folded, environment);
      return picking != null
          ? ofBestForm(picking, environment)
          : FixedLengths.opened(folded, environment).orElseThrow(() -> refusal);
    }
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
      return withBestSteps(declared, environment);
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
        if (narrower.knowsAnyLength() && !stacksAt(narrower, doubt.name())) {
          return withBestSteps(narrower, environment);
        }
        // A Reshape to [-1, 2, F] would stack the frames of one row, but is more likely for two
        // rows.
        stacking = stacking == null && narrower.knowsAnyLength() ? narrower : stacking;
      } catch (UnsupportedModelException e) {
        // The refusal below names the node that stood in the way of the model as it is declared.
      }
    }
    if (stacking != null) {
      return withBestSteps(stacking, environment);
    }
    throw Refusals.of(
        doubt.node(), doubt.obstacle().orElse("Rondo cannot tell whether it mixes time steps"));
  }

  private static boolean stacksAt(Timeline timeline, String value) {
    Term term = timeline.axes.find(value);
    Schedule.Feed feed =
        timeline.schedule == null || term == null || !term.isRegrouped()
            ? null
            : timeline.schedule.feed(term);
    return feed != null && !feed.reaches().isEmpty();
  }

  /**
   * Chooses what a step is, in a model that stacks frames. It may be a whole stack, if the model is
   * then steady and nothing can depend on an unfinished one. Otherwise it is a single frame.
   */
  private static Timeline withBestSteps(Timeline found, Environment environment) {
    Timeline single = inSteps(found, found.inputs.unstacked(), environment);
    Timeline stacked =
        found.schedule == null
            ? found
            : inSteps(
                found, Objects.requireNonNull(TimeInputs.in(found.declared, true)), environment);
    if (single == null) {
      return found;
    }
    if (stacked == null
        || stacked.schedule != null
        || single.schedule == null
        || !single.schedule.countsOnlyGroupsOf(
            stacked.frames() / single.frames(), single.outputs())) {
      return single;
    }
    stacked.unstacked = single;
    return stacked;
  }

  /** Returns a timeline for other steps, or null if time cannot be followed in those. */
  private static @Nullable Timeline inSteps(
      Timeline found, TimeInputs steps, Environment environment) {
    try {
      Timeline timeline =
          steps.places().equals(found.inputs.places())
              ? found
              : new Timeline(
                  found.folded, environment, found.pairs, found.declared, steps, Size.unknown());
      return timeline.knowsAnyLength() ? timeline : null;
    } catch (UnsupportedModelException e) {
      return null;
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
}

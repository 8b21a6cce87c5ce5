package ai.rondo.internal.operator;

import java.util.ArrayList;
import java.util.List;

/**
 * An operator's work for fixed shapes. It belongs to one workspace, so it may keep mutable state.
 *
 * <p>A step fetches its arrays from their {@link Buffer}s on every run, writes every element of its
 * outputs, never writes to its inputs, and allocates nothing.
 */
@FunctionalInterface
public interface Step extends Runnable {
  /** The step of an operator whose outputs are all views. */
  Step NONE = () -> {};

  @Override
  void run();

  /** Returns whether this step is plain enough for {@link #inLanes}. */
  default boolean hasLaneForm() {
    return false;
  }

  /** Returns the step that does this one's work for many streams, each on values of its own. */
  default Step inLanes(Lanes lanes) {
    throw new UnsupportedOperationException("the step has no form for lanes");
  }

  /** Returns a step that runs these one after another. */
  static Step inOrder(Step... steps) {
    List<Step> work = new ArrayList<>();
    for (Step step : steps) {
      if (step != NONE) {
        work.add(step);
      }
    }
    if (work.size() <= 1) {
      return work.isEmpty() ? NONE : work.get(0);
    }
    return new StepList(work);
  }

  static Step inOrder(List<Step> steps) {
    return inOrder(steps.toArray(new Step[0]));
  }
}

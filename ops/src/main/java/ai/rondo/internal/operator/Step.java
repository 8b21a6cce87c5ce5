package ai.rondo.internal.operator;

import java.util.List;

/**
 * An operator's work for fixed shapes. It belongs to one workspace, so it may keep mutable state.
 *
 * <p>A step fetches its arrays from their {@link Buffer}s on every run, writes every element of its
 * outputs, never writes to its inputs, and allocates nothing.
 */
@FunctionalInterface
public interface Step {
  /** The step of an operator whose outputs are all views. */
  Step NONE = () -> {};

  void run();

  /** Returns a step that runs these one after another. */
  static Step inOrder(Step... steps) {
    return steps.length == 1
        ? steps[0]
        : () -> {
          for (Step step : steps) {
            step.run();
          }
        };
  }

  static Step inOrder(List<Step> steps) {
    return inOrder(steps.toArray(new Step[0]));
  }
}

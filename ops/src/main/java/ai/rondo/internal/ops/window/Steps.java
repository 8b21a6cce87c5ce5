package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Step;
import java.util.List;

/** Steps that run one after another. */
final class Steps implements Step {
  private final Step[] steps;

  Steps(List<Step> steps) {
    this.steps = steps.toArray(new Step[0]);
  }

  @Override
  public void run() {
    for (Step step : steps) {
      step.run();
    }
  }
}

package ai.rondo.internal.operator;

import java.util.ArrayList;
import java.util.List;

/** Steps that run one after another. */
final class StepList implements Step {
  private final Step[] steps;

  StepList(List<Step> steps) {
    this.steps = steps.toArray(new Step[0]);
  }

  @Override
  public void run() {
    for (Step step : steps) {
      step.run();
    }
  }

  @Override
  public boolean hasLaneForm() {
    boolean all = true;
    for (Step step : steps) {
      all &= step.hasLaneForm();
    }
    return all;
  }

  @Override
  public Step inLanes(Lanes lanes) {
    List<Step> wide = new ArrayList<>();
    for (Step step : steps) {
      wide.add(step.inLanes(lanes));
    }
    return Step.inOrder(wide);
  }
}

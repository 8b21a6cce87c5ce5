package ai.rondo.internal.ops.stateful;

import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;

/** Divides independent pieces of work, such as heads, among as many threads as they are worth. */
final class Shares {
  /** Plans the pieces from {@code first} up to {@code end}, with working memory of their own. */
  @FunctionalInterface
  interface Plan {
    Step of(int first, int end);
  }

  private Shares() {}

  static Step plan(Call call, Workers workers, int pieces, long flops, Plan plan) {
    call.flops(flops);
    int count = Math.min(pieces, workers.tasksFor(flops));
    if (count <= 1) {
      return pieces == 0 ? Step.NONE : plan.of(0, pieces);
    }
    Step[] shares = new Step[count];
    for (int i = 0; i < count; i++) {
      shares[i] = plan.of((int) ((long) pieces * i / count), (int) (pieces * (i + 1L) / count));
    }
    RunContext context = call.context();
    Workers.Task task =
        index -> {
          shares[index].run();
          context.flush();
        };
    return () -> {
      context.flush();
      workers.run(count, task);
    };
  }
}

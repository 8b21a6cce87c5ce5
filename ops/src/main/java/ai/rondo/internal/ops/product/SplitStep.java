package ai.rondo.internal.ops.product;

import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;

/** A step made of independent pieces. Each task takes a run of them, with scratch of its own. */
public abstract class SplitStep implements Step {
  /**
   * The cost of one operation in a scalar loop, measured in operations of the vectorised matrix
   * product.
   */
  protected static final long SCALAR_COST = 32;

  private final Workers workers;
  private final RunContext context;
  private final Workers.Task task = this::runTask;
  private final int tasks;

  protected SplitStep(Call call, Workers workers, long flops) {
    this.workers = workers;
    this.context = call.context();
    this.tasks = workers.tasksFor(flops);
  }

  /** Returns how many threads may be computing pieces at once. */
  protected final int tasks() {
    return tasks;
  }

  protected abstract int pieces();

  /** Computes a piece, as the task of this index. */
  protected abstract void compute(int piece, int taskIndex);

  @Override
  public final void run() {
    if (tasks == 1) {
      runShare(0);
    } else {
      context.flush();
      workers.run(tasks, task);
    }
  }

  /** Lets a piece that can be long stop at the run's deadline. */
  protected final void checkCancelled() {
    context.checkCancelled();
  }

  private void runTask(int index) {
    runShare(index);
    context.flush();
  }

  private void runShare(int index) {
    long pieces = pieces();
    int first = (int) (pieces * index / tasks);
    int end = (int) (pieces * (index + 1) / tasks);
    for (int piece = first; piece < end; piece++) {
      if (piece > first) {
        context.checkCancelled();
      }
      compute(piece, index);
    }
  }

  /** Returns a / b, rounded up. */
  protected static int ceilDiv(int a, int b) {
    return (int) ((a + (long) b - 1) / b);
  }
}

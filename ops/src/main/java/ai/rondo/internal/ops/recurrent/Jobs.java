package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.RunContext;
import java.util.List;

/** Independent pieces of a step, which go to the workers if they are worth it. */
final class Jobs implements Workers.Task {
  private final Workers workers;
  private final RunContext context;
  private final boolean parallel;
  private final Runnable[] jobs;

  /** Takes the jobs, and the number of tasks that their work together is worth. */
  Jobs(Operands operands, int tasks, List<? extends Runnable> jobs) {
    this.workers = operands.layer.backend.workers();
    this.context = operands.context;
    this.parallel = tasks > 1 && jobs.size() > 1;
    this.jobs = jobs.toArray(new Runnable[0]);
  }

  void runAll() {
    if (parallel) {
      context.flush();
      workers.run(jobs.length, this);
    } else {
      for (Runnable job : jobs) {
        job.run();
      }
    }
  }

  @Override
  public void run(int index) {
    jobs[index].run();
    context.flush();
  }
}

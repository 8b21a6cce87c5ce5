package ai.rondo.internal.compile;

import ai.rondo.Limits;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Backends;
import ai.rondo.internal.plan.WorkspacePool;

/** What a session compiles and runs with. */
public record Environment(
    OperatorTable operators,
    Backend backend,
    Limits limits,
    PackCache packCache,
    WorkspacePool workspaces) {
  /** Makes an environment that has packed nothing, and has no idle workspaces. */
  public Environment(OperatorTable operators, Backend backend, Limits limits) {
    this(operators, backend, limits, new PackCache(), new WorkspacePool());
  }

  /** Returns an environment with the built-in operators, one thread and the default limits. */
  public static Environment plain() {
    return new Environment(OperatorTable.BUILT_IN, Backends.create(true, 1), Limits.defaults());
  }
}

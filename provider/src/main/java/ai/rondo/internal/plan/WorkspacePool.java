package ai.rondo.internal.plan;

import ai.rondo.Limits;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * A plan's idle workspaces: the cache of recordings by input shapes, bounded in number and bytes.
 */
final class WorkspacePool {
  private static final int MAX_IDLE = Math.max(8, 2 * Runtime.getRuntime().availableProcessors());
  private static final long MAX_IDLE_BYTES =
      Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 8);

  private final Plan plan;
  private final Limits limits;

  /** The most recently used is last. */
  private final List<Workspace> idle = new ArrayList<>();

  private long idleBytes;

  WorkspacePool(Plan plan, Limits limits) {
    this.plan = plan;
    this.limits = limits;
  }

  /** Returns a workspace that has recorded these shapes or, failing that, a new one. */
  Workspace take(Value[] inputs) {
    synchronized (this) {
      for (int i = idle.size() - 1; i >= 0; i--) {
        if (idle.get(i).fits(inputs)) {
          return remove(i);
        }
      }
    }
    return create();
  }

  /**
   * Makes a workspace. This is spelled out to stay above the 35 bytes of bytecode that C2 inlines
   * at a cold call. Inlined into a run, a workspace's web of new objects can keep escape analysis
   * busy for many seconds, while the kernels wait in the queue and run fifty times slower.
   */
  private Workspace create() {
    Ledger ledger = new Ledger(limits);
    RunControl control = new RunControl(limits, ledger);
    return new Workspace(plan, ledger, control);
  }

  synchronized void giveBack(Workspace workspace) {
    if (workspace.bytes() <= MAX_IDLE_BYTES) {
      idle.add(workspace);
      idleBytes += workspace.bytes();
    }
    while (idle.size() > MAX_IDLE || idleBytes > MAX_IDLE_BYTES) {
      remove(0);
    }
  }

  private Workspace remove(int index) {
    Workspace workspace = idle.remove(index);
    idleBytes -= workspace.bytes();
    return workspace;
  }
}

package ai.rondo.internal.plan;

import ai.rondo.Limits;
import ai.rondo.NodeProfile;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.tensor.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A plan with its signature and its workspaces: what threads share in order to run a model. */
public final class Program {
  final Plan plan;
  final Signature signature;
  final Limits limits;
  final WorkspacePool pool;

  /** Makes a program whose idle workspaces wait in its session's pool. */
  public Program(Plan plan, Signature signature, Limits limits, WorkspacePool pool) {
    this.plan = plan;
    this.signature = signature;
    this.limits = limits;
    this.pool = pool;
  }

  public List<ValueInfo> inputs() {
    return signature.inputs();
  }

  public List<ValueInfo> outputs() {
    return signature.outputs();
  }

  /**
   * Lends a workspace with these values, in the order of {@link #inputs}, checked and bound. The
   * caller runs it, reads its outputs, and hands it to {@link #release}. Allocates nothing when the
   * shapes were seen lately.
   */
  public Workspace acquire(Value[] inputs) {
    Workspace idle = pool.take(this, inputs);
    Workspace workspace = idle != null ? idle : workspaceFor(inputs);
    for (int i = 0; i < inputs.length; i++) {
      workspace.bind(i, inputs[i]);
    }
    return workspace;
  }

  /** Checks types and shapes that no idle workspace has recorded, and makes one for them. */
  private Workspace workspaceFor(Value[] inputs) {
    signature.check(inputs);
    Ledger ledger = new Ledger(limits);
    return new Workspace(plan, ledger, new RunControl(limits, ledger));
  }

  /** Takes a workspace back. One whose run failed is dropped. */
  public void release(Workspace workspace) {
    if (workspace.isRecorded()) {
      workspace.letGo();
      pool.giveBack(this, workspace);
    }
  }

  /** Drops the idle workspaces, which would otherwise keep a discarded plan's constants alive. */
  public void dropWorkspaces() {
    pool.trim(this, 0);
  }

  /** Runs once and returns copies of the outputs, each of which must be of the given kind. */
  public <T extends Value> Map<String, T> run(
      Map<String, ? extends Value> inputs, long timeoutNanos, Class<T> kind) {
    Workspace workspace = acquire(signature.arrange(inputs));
    try {
      workspace.run(timeoutNanos);
      Map<String, T> results = new LinkedHashMap<>();
      for (int i = 0; i < outputs().size(); i++) {
        String name = outputs().get(i).name();
        Value value = workspace.output(i).toValue();
        if (Absent.is(value)) {
          continue;
        }
        if (!kind.isInstance(value)) {
          throw new InvalidDataException(
              "output \"" + name + "\" is a sequence; call runValues for it");
        }
        results.put(name, kind.cast(value));
      }
      return results;
    } catch (OutOfMemoryError e) {
      throw Failures.at("copying the outputs", e);
    } finally {
      release(workspace);
    }
  }

  /** Times each node over several runs. */
  public List<NodeProfile> profile(Map<String, ? extends Value> inputs, int runs) {
    Workspace workspace = acquire(signature.arrange(inputs));
    try {
      return workspace.profile(runs);
    } finally {
      release(workspace);
    }
  }
}

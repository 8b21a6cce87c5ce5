package ai.rondo.internal.plan;

import ai.rondo.Limits;
import ai.rondo.NodeProfile;
import ai.rondo.Precision;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A plan with its signature and its workspaces: what threads share in order to run a model. */
public final class Program {
  private final Plan plan;
  private final Signature signature;
  private final Limits limits;
  private final int lanes;
  final WorkspacePool pool;

  /** Makes a program whose idle workspaces wait in its session's pool. */
  public Program(Plan plan, Signature signature, Limits limits, WorkspacePool pool) {
    this(plan, signature, limits, pool, 1);
  }

  private Program(Plan plan, Signature signature, Limits limits, WorkspacePool pool, int lanes) {
    this.lanes = lanes;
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

  /** Returns the narrowest precision of any product. */
  public Precision precision() {
    return Plan.precisionOf(plan.narrowest());
  }

  /**
   * Returns a program that runs the same plan for so many streams in lock-step. Each of its inputs
   * has the streams as a further first axis, and so has each output that is not {@linkplain
   * Workspace#isFixed fixed}. It shares no workspace with this one.
   */
  public Program inLanes(int count) {
    return new Program(plan, signature, limits, pool, count);
  }

  /** Returns the bytes of the plan's constants, which are mostly weights. */
  public long constantBytes() {
    long bytes = 0;
    for (Buffer constant : plan.constants) {
      bytes += constant == null ? 0 : (long) constant.size() * Storage.of(constant.type()).bytes();
    }
    return bytes;
  }

  /**
   * Lends any idle workspace, or a new one. This is for a caller that has the program to itself,
   * and always fills each {@link Workspace#ownInput} with the same shape.
   */
  public Workspace lend() {
    return orNew(pool.take(this, this, (workspace, any) -> true));
  }

  /**
   * Runs on these values, in the order of {@link #inputs}, and lends the workspace. The caller
   * reads its outputs and closes it. Allocates nothing when the shapes were seen lately.
   */
  public Workspace run(Value[] inputs, long timeoutNanos) {
    try {
      return runOnce(inputs, timeoutNanos);
    } catch (LimitExceededException e) {
      makeRoomOrThrow(e);
      return runOnce(inputs, timeoutNanos);
    }
  }

  /**
   * Runs for another runtime, which has checked the inputs, and lends the workspace. An interrupt
   * does not stop the run. A program that is run this way must be run in no other.
   */
  public Workspace run(ForeignTensor[] inputs, BooleanSupplier terminated) {
    try {
      return runOnce(inputs, terminated);
    } catch (LimitExceededException e) {
      makeRoomOrThrow(e);
      return runOnce(inputs, terminated);
    }
  }

  /** If the JVM has refused memory, what the idle workspaces hold must not count against a run. */
  private void makeRoomOrThrow(LimitExceededException failure) {
    if (!Failures.isOutOfMemory(failure) || !pool.dropAll()) {
      throw failure;
    }
  }

  private Workspace runOnce(ForeignTensor[] inputs, BooleanSupplier terminated) {
    Workspace workspace = orNew(pool.take(this, inputs, Workspace::fits));
    workspace.run(inputs, terminated);
    return workspace;
  }

  private Workspace runOnce(Value[] inputs, long timeoutNanos) {
    Workspace workspace = acquire(inputs);
    workspace.run(timeoutNanos);
    return workspace;
  }

  private Workspace acquire(Value[] inputs) {
    Workspace idle = pool.take(this, inputs, Workspace::fits);
    // The types and shapes that an idle workspace has recorded were checked then.
    for (int i = 0; idle == null && i < inputs.length; i++) {
      Signature.check(inputs().get(i), inputs[i]);
    }
    Workspace workspace = orNew(idle);
    for (int i = 0; i < inputs.length; i++) {
      workspace.bind(i, inputs[i]);
    }
    return workspace;
  }

  private Workspace orNew(@Nullable Workspace idle) {
    Workspace workspace = idle != null ? idle : new Workspace(plan, limits, lanes);
    workspace.lender = this;
    return workspace;
  }

  /** Runs once and returns copies of the outputs, each of which must be of the given kind. */
  public <T extends Value> Map<String, T> run(
      Map<String, ? extends Value> inputs, long timeoutNanos, Class<T> kind) {
    try (Workspace workspace = run(signature.arrange(inputs), timeoutNanos)) {
      Map<String, T> results = new LinkedHashMap<>();
      for (int i = 0; i < outputs().size(); i++) {
        String name = outputs().get(i).name();
        Value value = workspace.outputs()[i].toValue();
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
    }
  }

  /** Times each node over several runs. */
  public List<NodeProfile> profile(Map<String, ? extends Value> inputs, int runs) {
    try (Workspace workspace = acquire(signature.arrange(inputs))) {
      return workspace.profile(runs);
    }
  }

  /** Drops the idle workspaces, which would otherwise keep a discarded plan's constants alive. */
  public void dropWorkspaces() {
    pool.trim(this, 0);
  }
}

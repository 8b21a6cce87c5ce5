package ai.rondo.internal.plan;

import ai.rondo.error.RunCancelledException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.operator.RunContext;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The deadline, the calling thread and the memory count of a workspace's run in progress. */
public final class RunControl implements RunContext {
  public static final long NO_TIMEOUT = Long.MAX_VALUE;

  /** Null if the back end computes on Java's arrays. */
  final @Nullable Device device;

  /**
   * How many streams run in lock-step; see {@link LaneCall}. With 1, values have no axis of lanes.
   */
  final int lanes;

  private final Ledger charges;

  /** Where a charge goes: to the run, or to the entry that keeps the memory between runs. */
  private Ledger charged;

  /** Whether a body is being run only for the shapes of its outputs. */
  boolean rehearses;

  /** Whether bodies add up their operations, as they do for a profile. */
  boolean countsFlops;

  /** Stops the run in place of an interrupt, if another runtime has started the run. */
  @Nullable BooleanSupplier terminated;

  private @Nullable Thread caller;
  private long timeoutNanos = NO_TIMEOUT;
  private long startNanos;

  RunControl(Ledger ledger, Backend backend, int lanes) {
    this.lanes = lanes;
    this.device = backend.provider().newDevice(this::checkCancelled);
    this.charges = ledger.child();
    this.charged = charges;
  }

  void start(long timeout) {
    caller = terminated == null ? Thread.currentThread() : null;
    timeoutNanos = timeout;
    startNanos = timeout == NO_TIMEOUT ? 0 : System.nanoTime();
  }

  void finish() {
    caller = null;
    terminated = null;
    dropCharges();
  }

  /** Stops counting what the steps of this run have allocated. */
  void dropCharges() {
    charges.clear();
  }

  /** Sends the charges from now on to a ledger, and returns the one that had them. */
  Ledger chargeTo(Ledger ledger) {
    Ledger previous = charged;
    charged = ledger;
    return previous;
  }

  @Override
  public void checkCancelled() {
    if (caller != null && caller.isInterrupted()) {
      throw new RunCancelledException("the run was stopped because its thread was interrupted");
    }
    if (terminated != null && terminated.getAsBoolean()) {
      throw new RunCancelledException("the run was stopped because its terminate flag was set");
    }
    if (timeoutNanos != NO_TIMEOUT && System.nanoTime() - startNanos >= timeoutNanos) {
      throw new RunCancelledException(
          "the run passed its deadline of " + Duration.ofNanos(timeoutNanos).toMillis() + " ms");
    }
  }

  @Override
  public void flush() {
    if (device != null) {
      device.flush();
    }
  }

  @Override
  public void runLive(Runnable part) {
    if (device == null) {
      part.run();
    } else {
      device.runLive(part);
    }
  }

  /** Drops the kernel calls that a failed step has left. */
  void discard() {
    if (device != null) {
      device.discard();
    }
  }

  @Override
  public long maxLoopIterations() {
    return charges.limits.maxLoopIterations();
  }

  @Override
  public void charge(long bytes) {
    charged.add(bytes);
  }
}

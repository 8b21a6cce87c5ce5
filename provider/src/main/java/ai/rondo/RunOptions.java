package ai.rondo;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RunCancelledException;
import ai.rondo.internal.plan.RunControl;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How one call to {@link Session#run} goes. Immutable: each {@code with} method returns a copy. */
public final class RunOptions {
  private static final RunOptions DEFAULTS = new RunOptions(null, RunControl.NO_TIMEOUT);

  private final @Nullable List<String> outputs;
  private final long timeoutNanos;

  private RunOptions(@Nullable List<String> outputs, long timeoutNanos) {
    this.outputs = outputs;
    this.timeoutNanos = timeoutNanos;
  }

  /** Returns the defaults: all of the model's outputs, and no deadline. */
  public static RunOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Asks for these values alone, which may be outputs or any other values of the main graph. Only
   * what they need is computed, and only the inputs that they need must be fed.
   */
  public RunOptions withOutputs(List<String> names) {
    Objects.requireNonNull(names, "names is null");
    return new RunOptions(List.copyOf(names), timeoutNanos);
  }

  /** Stops the run with {@link RunCancelledException} once it has taken this long. */
  public RunOptions withTimeout(Duration timeout) {
    Objects.requireNonNull(timeout, "timeout is null");
    if (timeout.isNegative()) {
      throw new InvalidDataException("the timeout " + timeout + " is negative");
    }
    return new RunOptions(outputs, java.util.concurrent.TimeUnit.NANOSECONDS.convert(timeout));
  }

  @Nullable List<String> outputs() {
    return outputs;
  }

  long timeoutNanos() {
    return timeoutNanos;
  }
}

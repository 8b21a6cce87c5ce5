package ai.rondo.internal.stream;

import ai.rondo.tensor.Tensor;
import java.util.Map;

/**
 * Steps two copies of a stream side by side, for a warm-up. One returns new tensors, and the other
 * writes into those, so both kinds of step are compiled.
 */
public final class Practice implements Runnable {
  /** After so many steps the copies start again, so that a state that grows stays small. */
  private static final int STEPS = 256;

  private final StreamState stream;
  private final Map<String, Tensor> inputs;
  private StreamState returning;
  private StreamState writing;
  private int steps;

  public Practice(StreamState stream, Map<String, Tensor> inputs) {
    this.stream = stream;
    this.inputs = inputs;
    returning = stream.copy();
    writing = stream.copy();
  }

  @Override
  public void run() {
    writing.step(inputs, returning.step(inputs, null));
    if (++steps % STEPS == 0) {
      returning = stream.copy();
      writing = stream.copy();
    }
  }
}

package ai.rondo.internal.stream;

import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Steps copies of a stream, for a warm-up. One returns new tensors and another writes into those,
 * so both kinds of step are compiled. More copies do the same together, in each size of batch.
 */
public final class Practice implements Runnable {
  /** After so many steps the copies start again, so that a state that grows stays small. */
  private static final int STEPS = 256;

  private static final int MOST_TOGETHER = 64;

  /** Once each size has been recorded, this many are enough to reach every kernel. */
  private static final int USUALLY_TOGETHER = 16;

  private final StreamState stream;
  private final Map<String, Tensor> inputs;
  private final Round<StreamState> round;
  private final List<StreamState> copies = new ArrayList<>();
  private int together = 2;
  private int paired;
  private int steps;

  public Practice(StreamState stream, Map<String, Tensor> inputs) {
    this.stream = stream;
    this.inputs = inputs;
    round = new Round<>(stream.plan.model, Function.identity());
  }

  @Override
  public void run() {
    if (steps++ % STEPS == 0) {
      copies.clear();
    }
    while (copies.size() < 2 * together + 2) {
      copies.add(stream.copy());
    }
    copies.get(1).step(inputs, copies.get(0).step(inputs, null));
    // A round takes as long as many single steps, so it has a turn only now and then.
    boolean recording = 1 << Math.min(steps, 30) <= MOST_TOGETHER;
    if (recording || steps % together == 0) {
      stepTogether(together);
      boolean alone = copies.get(2).reasonToStepAlone().isPresent();
      together =
          alone ? 2 : recording && together < MOST_TOGETHER ? 2 * together : USUALLY_TOGETHER;
    }
  }

  private void stepTogether(int count) {
    if (count != paired) {
      // A stream's buffers fit its twin only if both are at the same position.
      for (int i = 2; i < 2 + count; i++) {
        copies.set(i + count, copies.get(i).copy());
      }
      paired = count;
    }
    List<Map<String, Tensor>> all = Collections.nCopies(count, inputs);
    List<Map<String, Tensor>> results = round.step(copies.subList(2, 2 + count), all, null);
    round.step(copies.subList(2 + count, 2 + 2 * count), all, results);
  }
}

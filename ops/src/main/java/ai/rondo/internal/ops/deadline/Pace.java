package ai.rondo.internal.ops.deadline;

import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;

/**
 * Counts the elements that one step has worked on, and checks now and then whether the run is
 * cancelled. A step needs it if it takes much longer than a copy of its tensors would.
 */
public final class Pace {
  /** The elements between two checks. At 100 ns for each, they take 3 ms. */
  public static final int BLOCK = 1 << 15;

  /** A loop over the elements from {@code first} up to {@code end}. */
  @FunctionalInterface
  public interface Block {
    void run(int first, int end);
  }

  private final RunContext context;
  private long done;

  public Pace(Call call) {
    context = call.context();
  }

  /** Counts some elements, and throws if a check is due and the run is cancelled. */
  public void advance(long elements) {
    done += elements;
    if (done >= BLOCK) {
      done = 0;
      context.checkCancelled();
    }
  }

  /** Runs a loop in blocks, for elements so quick that counting each would slow them down. */
  public void inBlocks(int count, Block block) {
    for (int first = 0, end; first < count; first = end) {
      end = first + Math.min(BLOCK, count - first);
      block.run(first, end);
      advance(end - first);
    }
  }
}

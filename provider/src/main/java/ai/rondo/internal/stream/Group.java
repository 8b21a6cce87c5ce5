package ai.rondo.internal.stream;

import ai.rondo.error.RondoException;
import ai.rondo.error.RunCancelledException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Computes the results of linked rows that have one plan and equal shapes. */
final class Group {
  private Group() {}

  /**
   * Splits the rows by the inputs that have no batch axis, such as a sample rate, and runs each
   * part.
   */
  static void run(Row group) {
    StreamPlan plan = group.plan;
    boolean mayStack =
        group.next != null
            && group.program == plan.program
            && !plan.hasFixedStates
            && !group.leavesAnInputOut();
    Stacker like = mayStack ? plan.stackers.find(group) : null;
    if (like == null || like.axes.obstacle != null) {
      runInBatches(group, like);
      return;
    }
    for (Row first = group; first != null; ) {
      Row rest = splitOff(first, like.axes);
      Stacker stacker =
          first.next == null || like.axes.holdFor(first) ? like : plan.stackers.find(first);
      boolean sorted =
          stacker != null
              && (stacker.axes.obstacle != null
                  || Arrays.equals(stacker.axes.inputs, like.axes.inputs));
      runInBatches(first, sorted ? stacker : null);
      first = rest;
    }
  }

  /** Unlinks the rows that cannot be stacked with the first, and returns the first of those. */
  private static @Nullable Row splitOff(Row first, BatchAxes axes) {
    Row rest = null;
    Row kept = first;
    for (Row row = kept.next; row != null; row = kept.next) {
      if (axes.canStack(first, row)) {
        kept = row;
      } else {
        kept.next = row.next;
        row.next = rest;
        rest = row;
      }
    }
    return rest;
  }

  private static void runInBatches(Row first, @Nullable Stacker stacker) {
    int left = 0;
    for (Row row = first; row != null; row = row.next) {
      left++;
    }
    int largest = stacker == null ? 1 : stacker.largestBatch(first, left);
    String obstacle = stacker == null ? null : stacker.obstacle();
    // How many rows, from this one on, belong to the batch that was tried last.
    int batched = 0;
    boolean done = false;
    for (Row row = first; row != null; row = row.next, left--, batched--) {
      if (batched == 0) {
        batched = Stacker.rowsOfNextBatch(left, largest);
        done =
            stacker != null && batched > 1 && ranTogether(stacker.batchFor(batched), row, batched);
      }
      if (stacker != null) {
        row.obstacle = obstacle;
      }
      if (!done) {
        runAlone(row);
      }
    }
  }

  private static void runAlone(Row row) {
    try {
      row.runAlone();
    } catch (RondoException e) {
      throw Round.failure(row.index, e);
    }
  }

  /** When a batch fails, its rows are run one by one, which shows whose input is at fault. */
  private static boolean ranTogether(Batch batch, Row first, int count) {
    try {
      batch.run(first, count);
      return true;
    } catch (RunCancelledException e) {
      throw e;
    } catch (RondoException e) {
      return false;
    }
  }
}

package ai.rondo.internal.stream;

import ai.rondo.error.RondoException;
import ai.rondo.error.RunCancelledException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Computes the results of linked seats that have one plan and equal shapes. */
final class Group {
  private Group() {}

  /**
   * Splits the seats by the inputs that have no batch axis, such as a sample rate, and runs each
   * part.
   */
  static void run(Seat group) {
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
      Stacker stacker = first.next == null || like.fits(first) ? like : plan.stackers.find(first);
      boolean sorted =
          stacker != null
              && (stacker.axes.obstacle != null || stacker.axes.haveTheInputsOf(like.axes));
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
    for (Row row = first; row != null; ) {
      int count = Stacker.rowsOfNextBatch(left, largest);
      boolean done =
          stacker != null && count > 1 && ranTogether(stacker.batchFor(count), row, count);
      for (int i = 0; i < count; i++) {
        Seat seat = (Seat) Objects.requireNonNull(row);
        if (stacker != null) {
          seat.obstacle = obstacle;
        }
        if (!done) {
          seat.run();
        }
        row = seat.next;
      }
      left -= count;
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

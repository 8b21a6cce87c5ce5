package ai.rondo.internal.stream;

import ai.rondo.error.RondoException;
import org.jspecify.annotations.Nullable;

/** Computes the results of linked rows that have one plan and equal shapes. */
final class Group {
  private Group() {}

  static void run(Row group) {
    boolean mayJoin =
        group.next != null && group.program == group.plan.program && !group.leavesAnInputOut();
    Lockstep lockstep = mayJoin ? group.plan.locksteps.find(group) : null;
    if (lockstep == null) {
      for (Row row = group; row != null; row = row.next) {
        runAlone(row);
      }
      return;
    }
    for (Row first = group; first != null; ) {
      Row rest = lockstep.sortsBySettings() ? splitOff(first) : null;
      runInBatches(first, lockstep);
      first = rest;
    }
    lockstep.endRound();
  }

  /**
   * Unlinks the rows whose settings differ from the first one's, and returns the first of those.
   */
  private static @Nullable Row splitOff(Row first) {
    Row rest = null;
    Row kept = first;
    for (Row row = kept.next; row != null; row = kept.next) {
      if (first.hasTheSettingsOf(row)) {
        kept = row;
      } else {
        kept.next = row.next;
        row.next = rest;
        rest = row;
      }
    }
    return rest;
  }

  private static void runInBatches(Row first, Lockstep lockstep) {
    int left = 0;
    for (Row row = first; row != null; row = row.next) {
      left++;
    }
    // How many rows, from this one on, belong to the batch that was tried last.
    int batched = 0;
    boolean done = false;
    String obstacle = null;
    for (Row row = first; row != null; row = row.next, left--, batched--) {
      if (batched == 0) {
        batched = lockstep.rowsOfNextBatch(left);
        done = batched > 1 && lockstep.run(row, batched);
        obstacle = lockstep.obstacle();
      }
      row.obstacle = obstacle;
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
}

package ai.rondo.benchmark;

import java.util.function.Supplier;

/**
 * A row of the table.
 *
 * @param id its name for filters, as {@code group/work}
 * @param work what is timed
 * @param against what it is held against
 * @param target the speed-up that is aimed for, or 0
 * @param repeats how often one call does the work
 * @param duel sets the row up, and checks its outputs
 */
record Row(
    String id, String work, String against, double target, int repeats, Supplier<Duel> duel) {
  Row(String id, String work, String against, double target, Supplier<Duel> duel) {
    this(id, work, against, target, 1, duel);
  }

  /** Describes a row that JMH does not run. */
  Row(String id, String work, String against, double target) {
    this(
        id,
        work,
        against,
        target,
        () -> {
          throw new IllegalStateException(id + " is timed by other means");
        });
  }
}

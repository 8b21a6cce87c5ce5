package ai.rondo.benchmark;

import java.util.Set;
import java.util.function.Supplier;

/**
 * A row of the table.
 *
 * @param id its name for filters, as {@code group/work}
 * @param work what is timed
 * @param against what it is compared with
 * @param traits how it differs from a plain duel
 * @param repeats how often one call does the work
 * @param duel sets the row up, and checks its outputs
 */
record Row(
    String id, String work, String against, Set<Trait> traits, int repeats, Supplier<Duel> duel) {
  /** A way in which a row differs from a plain duel. */
  enum Trait {
    /** Its duel has pinned onnxruntime as a third side. */
    PINNED_TOO,
    /** Its JVM starts without the Vector API. */
    NO_VECTOR_MODULE,
    /** It says nothing of Rondo's Java kernels, so their columns are left empty. */
    NATIVE_ONLY
  }

  /** Returns how many calls take turns. */
  int sides() {
    return traits.contains(Trait.PINNED_TOO) ? 3 : 2;
  }
}

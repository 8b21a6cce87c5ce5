package ai.rondo.benchmark;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A row of the table.
 *
 * @param id its name for filters, as {@code group/work}
 * @param work what is timed
 * @param rivals what it is compared with
 * @param traits how it differs from a plain duel
 * @param repeats how often one call does the work
 * @param setUp takes the rivals, sets the row up, and checks its outputs
 */
record Row(
    String id,
    String work,
    List<String> rivals,
    Set<Trait> traits,
    int repeats,
    Function<List<String>, Duel> setUp) {
  /** A way in which a row differs from a plain duel. */
  enum Trait {
    /** Its JVM starts without the Vector API. */
    NO_VECTOR_MODULE,
    /** It says nothing of Rondo's Java kernels, so their columns are left empty. */
    NATIVE_ONLY
  }

  static Row of(
      String id,
      String work,
      List<String> rivals,
      Function<List<String>, Duel> setUp,
      Trait... traits) {
    return new Row(id, work, rivals, Set.of(traits), 1, setUp);
  }

  Duel duel() {
    return setUp.apply(rivals);
  }

  /** Returns how many calls take turns. */
  int sides() {
    return 1 + rivals.size();
  }

  /**
   * Measures the row, and does so again without OpenVINO if that refuses the model. It returns
   * nothing if the row doesn't exist for its model.
   */
  Optional<Outcome> measure(Function<Row, Outcome> timer) {
    try {
      return Optional.of(timer.apply(this));
    } catch (Refusal e) {
      System.err.printf("benchmark: a blank for %s: %.300s%n", id, e.getMessage());
      List<String> others =
          rivals.stream().filter(rival -> !rival.startsWith(Rows.OPENVINO)).toList();
      return others.equals(rivals)
          ? Optional.empty()
          : new Row(id, work, others, traits, repeats, setUp).measure(timer);
    }
  }
}

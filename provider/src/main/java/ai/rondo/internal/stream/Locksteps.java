package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@link Lockstep}s of one plan, for the shapes that were seen lately. */
final class Locksteps {
  private static final int MAX_SHAPES = 64;

  /** The most recently used is last. */
  private final List<Lockstep> recent = new ArrayList<>();

  /** A small hash table of the shapes that were seen once since the list became full. */
  private final int[] turnedAway = new int[MAX_SHAPES];

  /** Returns the lockstep for rows like this one, or null if they have to run alone for now. */
  synchronized @Nullable Lockstep find(Row row) {
    for (int i = recent.size() - 1; i >= 0; i--) {
      if (recent.get(i).takes(row)) {
        recent.add(recent.remove(i));
        return recent.get(recent.size() - 1);
      }
    }
    if (!deservesAPlace(row)) {
      return null;
    }
    Lockstep lockstep;
    try {
      lockstep = new Lockstep(row, row.runAlone());
    } catch (InvalidDataException | LimitExceededException e) {
      return null; // A bad input must not decide how later rows of its shapes are run.
    }
    recent.add(lockstep);
    if (recent.size() > MAX_SHAPES) {
      recent.remove(0).dropWorkspaces();
    }
    return lockstep;
  }

  /** Among very many shapes, one has to recur before it is worth the recording of batches. */
  private boolean deservesAPlace(Row row) {
    if (recent.size() < MAX_SHAPES) {
      return true;
    }

    int place = Math.floorMod(row.hash, MAX_SHAPES);
    boolean recurs = turnedAway[place] == row.hash;
    turnedAway[place] = row.hash;
    return recurs;
  }
}

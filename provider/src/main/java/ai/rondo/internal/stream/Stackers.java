package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stackers of one plan, for the shapes that were seen lately. */
final class Stackers {
  private static final int MAX_SHAPES = 64;

  /** The most recently used is last. */
  private final List<Stacker> recent = new ArrayList<>();

  /** A small hash table of the shapes that were seen once since the list became full. */
  private final int[] turnedAway = new int[MAX_SHAPES];

  /** Returns the stacker for rows like this one, or null if they have to run alone for now. */
  synchronized @Nullable Stacker find(Row row) {
    for (int i = recent.size() - 1; i >= 0; i--) {
      if (recent.get(i).axes.holdFor(row)) {
        recent.add(recent.remove(i));
        return recent.get(recent.size() - 1);
      }
    }
    if (!deservesAPlace(row) || !runsAlone(row)) {
      return null;
    }
    Stacker stacker = new Stacker(row);
    recent.add(stacker);
    if (recent.size() > MAX_SHAPES) {
      recent.remove(0).dropWorkspaces();
    }
    return stacker;
  }

  /** Among very many shapes, one has to recur before it is worth an analysis and trial batches. */
  private boolean deservesAPlace(Row row) {
    if (recent.size() < MAX_SHAPES) {
      return true;
    }

    int place = Math.floorMod(row.hash, MAX_SHAPES);
    boolean recurs = turnedAway[place] == row.hash;
    turnedAway[place] = row.hash;
    return recurs;
  }

  /** A bad input must not decide how later rows of its shapes are run. */
  private static boolean runsAlone(Row row) {
    try {
      row.runAlone();
      return true;
    } catch (InvalidDataException | LimitExceededException e) {
      return false;
    }
  }
}

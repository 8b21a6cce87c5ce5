package ai.rondo.internal.stream;

import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import ai.rondo.error.RunCancelledException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.lanes.LaneCall;
import ai.rondo.internal.plan.WorkspacePool;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * The batches for rows of one set of shapes. Their sizes are powers of two, so that groups of any
 * size need only a few recordings.
 */
final class Lockstep {
  /** Larger batches gain little more from sharing weights. */
  private static final int MOST_LANES = 64;

  /**
   * A batch's values may take this much, which stays in a core's cache, and twice the weights'
   * size.
   */
  private static final long CACHED_BYTES = 1 << 19;

  /**
   * So many rounds run alone after a failure, at the most. The number doubles with each one in a
   * row.
   */
  private static final int LONGEST_PAUSE = 256;

  private final ElementType[] types;
  private final int[][] shapes;

  /** Those of 2, 4, 8 and more lanes, as far as they have been needed. */
  private final @Nullable Batch[] batches = new Batch[Integer.numberOfTrailingZeros(MOST_LANES)];

  private int largest;
  private @Nullable String obstacle;
  private volatile boolean sortsBySettings;
  private int pause;
  private int roundsToWait;

  /** Takes a row, and the bytes that its step took alone. */
  Lockstep(Row like, long bytesAlone) {
    types = new ElementType[like.arguments.length];
    shapes = new int[types.length][];
    for (int i = 0; i < types.length; i++) {
      types[i] = like.argument(i).type();
      shapes[i] = like.argument(i).dims().clone();
    }
    long room =
        Math.min(WorkspacePool.MAX_BYTES / 8, CACHED_BYTES + 2 * like.program.constantBytes());
    largest = Integer.highestOneBit((int) Math.min(MOST_LANES, room / Math.max(1, bytesAlone)));
    if (largest < 4) {
      stop(
          "one stream's step takes so much memory, beside its weights, that a batch would not pay");
    }
  }

  /** Returns whether a row has the types and shapes of these. */
  boolean takes(Row row) {
    boolean same = true;
    for (int i = 0; same && i < types.length; i++) {
      same = StreamState.has(row.argument(i), types[i], shapes[i]);
    }
    return same;
  }

  /** Returns why not even two of these rows make a batch, if that is so. */
  synchronized @Nullable String obstacle() {
    return obstacle;
  }

  /**
   * Returns whether only rows with {@linkplain Row#hasTheSettingsOf equal settings} share a batch.
   */
  boolean sortsBySettings() {
    return sortsBySettings;
  }

  /** Returns how many of the rows that are left go into the next batch, with at most ¼ padding. */
  synchronized int rowsOfNextBatch(int left) {
    int below = Integer.highestOneBit(left);
    if (roundsToWait > 0 || below >= largest) {
      return roundsToWait > 0 ? 1 : largest;
    }
    return left - below >= below / 2 ? left : below;
  }

  synchronized void endRound() {
    roundsToWait = Math.max(0, roundsToWait - 1);
  }

  /**
   * Gives results to so many linked rows, from 2 on, and returns true. If it returns false they
   * must run one by one, which shows whose input is at fault, if any is.
   */
  boolean run(Row first, int count) {
    int lanes = 2 * Integer.highestOneBit(count - 1);
    int trying = lanes;
    try {
      // The smaller sizes are recorded along with a larger one, so that no later group has to wait.
      for (int smaller = 2; smaller < lanes; smaller *= 2) {
        if (!isKnown(smaller)) {
          trying = smaller;
          batch(first, smaller).run(first, smaller);
        }
      }
      trying = lanes;
      batch(first, lanes).run(first, count);
      succeeded();
      return true;
    } catch (RunCancelledException e) {
      throw e;
    } catch (RondoException e) {
      failed(e, trying);
      return false;
    }
  }

  private synchronized boolean isKnown(int lanes) {
    return batches[Integer.numberOfTrailingZeros(lanes) - 1] != null;
  }

  private synchronized Batch batch(Row like, int lanes) {
    int index = Integer.numberOfTrailingZeros(lanes) - 1;
    Batch batch = batches[index];
    if (batch == null) {
      batch = new Batch(like, lanes);
      batches[index] = batch;
    }
    return batch;
  }

  private synchronized void succeeded() {
    pause = 0;
    obstacle = largest > 1 ? null : obstacle;
  }

  private synchronized void failed(RondoException failure, int lanes) {
    if (failure instanceof UnsupportedModelException unsupported) {
      stop(unsupported.problems().get(0));
    } else if (failure instanceof LimitExceededException) {
      largest = Math.min(largest, lanes / 2);
      obstacle = largest == 1 ? "a batch of two streams failed: " + failure.getMessage() : obstacle;
    } else if (LaneCall.isDivergence(failure) && !sortsBySettings) {
      sortsBySettings = true;
    } else if (LaneCall.isDivergence(failure)) {
      // A failed batch is recorded anew, which costs far more than stepping alone.
      pause = Math.min(LONGEST_PAUSE, 2 * pause + 2);
      roundsToWait = pause;
      obstacle = failure.getMessage();
    }
  }

  private void stop(String reason) {
    largest = 1;
    obstacle = reason;
  }

  synchronized void dropWorkspaces() {
    for (Batch batch : batches) {
      if (batch != null) {
        batch.program.dropWorkspaces();
      }
    }
  }
}

package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.plan.WorkspacePool;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The batches for rows of one set of shapes. Their sizes are powers of two, so that groups of any
 * size need only a few recordings, and each has passed a {@link BatchProbe} before it is used.
 */
final class Stacker {
  /** Larger batches gain little more from sharing weights, and their values leave the cache. */
  private static final int MAX_ROWS = 64;

  /** Batches stop doubling at this size, so that all of them fit in a part of the idle pool. */
  private static final long ENOUGH_BYTES = WorkspacePool.MAX_BYTES / 16;

  final BatchAxes axes;

  /** Those of 2, 4, 8 and more rows, as far as they have been needed and have passed. */
  private final List<Batch> batches = new ArrayList<>();

  private int allowed;
  private @Nullable String obstacle;

  Stacker(Row like) {
    axes = new BatchAxes(like);
    obstacle = axes.obstacle;
    allowed = obstacle == null ? MAX_ROWS : 1;
  }

  /** Returns why not even two of these rows make a batch, if that is so. */
  synchronized @Nullable String obstacle() {
    return obstacle;
  }

  /** Returns how many of the rows that are left go into the next batch, with at most ¼ padding. */
  static int rowsOfNextBatch(int left, int largest) {
    int below = Integer.highestOneBit(left);
    if (below >= largest) {
      return largest;
    }
    return left - below >= below / 2 ? left : below;
  }

  /** Returns the smallest batch that takes so many rows, from 2 to the {@link #largestBatch}. */
  synchronized Batch batchFor(int count) {
    return batches.get(Integer.numberOfTrailingZeros(Integer.highestOneBit(count - 1)));
  }

  /** Returns the most rows that go into one batch, having tried the sizes that a group needs. */
  synchronized int largestBatch(Row sample, int groupSize) {
    if (largest() >= Math.min(groupSize, allowed)) {
      return largest();
    }
    BatchProbe probe;
    try {
      probe = new BatchProbe(sample, axes);
    } catch (InvalidDataException | LimitExceededException e) {
      // The sample may be at fault, as its own step will report. A later group tries again.
      return largest();
    }
    long bytes = probe.bytesAlone * largest();
    while (largest() < Math.min(groupSize, allowed)) {
      if (bytes >= ENOUGH_BYTES) {
        growNoFurther("one stream's step takes so much memory that a batch would not pay");
      } else {
        bytes = tryDoubling(sample, probe);
      }
    }
    return largest();
  }

  private int largest() {
    return 1 << batches.size();
  }

  /** Returns the bytes that the trial batch took. */
  private long tryDoubling(Row sample, BatchProbe probe) {
    int size = 2 * largest();
    try {
      Batch batch = new Batch(sample.plan.program, axes, size);
      Row rows = probe.rows(size);
      long bytes = batch.run(rows, size);
      if (probe.agrees(rows)) {
        batches.add(batch);
      } else {
        batch.program.dropWorkspaces();
        growNoFurther("a trial batch did not give its rows the bits that they have alone");
      }
      return bytes;
    } catch (InvalidDataException | LimitExceededException e) {
      growNoFurther("a trial batch of two rows failed: " + e.getMessage());
      return 0;
    }
  }

  private void growNoFurther(String reason) {
    allowed = largest();
    obstacle = batches.isEmpty() ? reason : null;
  }

  synchronized void dropWorkspaces() {
    batches.forEach(batch -> batch.program.dropWorkspaces());
  }
}

package ai.rondo.internal.kernel;

/**
 * A list of runs to copy from one plane of elements to another. A run's elements are evenly spaced
 * in the source and contiguous in the target. One thread fills the list, and may do so again.
 */
public final class Segments {
  /** The numbers that describe one run in the {@link #table}. */
  public static final int FIELDS = 3;

  private final int[] table;
  private final int step;
  private int end;
  private int sourcePlane;
  private int targetPlane;
  private int sourceEnd;
  private int targetEnd;

  /**
   * Makes an empty list.
   *
   * @param capacity the most runs that it will hold
   * @param step the distance between a run's elements in the source, at least 1
   */
  public Segments(int capacity, int step) {
    if (step < 1) {
      throw new IllegalArgumentException("step is " + step + ", expected at least 1");
    }
    this.table = new int[Math.multiplyExact(FIELDS, capacity)];
    this.step = step;
  }

  /** Empties the list, and sets the sizes of the planes that the next runs lie in. */
  public void clear(int newSourcePlane, int newTargetPlane) {
    end = 0;
    sourceEnd = 0;
    targetEnd = 0;
    sourcePlane = newSourcePlane;
    targetPlane = newTargetPlane;
  }

  /** Adds a run of at least one element, which joins the last run if it continues it. */
  public void add(int from, int to, int count) {
    if (count < 1
        || from < 0
        || to < 0
        || from + (count - 1L) * step >= sourcePlane
        || count > targetPlane - to) {
      throw new IndexOutOfBoundsException(
          "a run of " + count + " from " + from + " to " + to + " leaves its planes");
    }
    sourceEnd = Math.max(sourceEnd, from + (count - 1) * step + 1);
    targetEnd = Math.max(targetEnd, to + count);
    if (end > 0
        && table[end - 3] + (long) table[end - 1] * step == from
        && table[end - 2] + table[end - 1] == to) {
      table[end - 1] += count;
    } else {
      table[end++] = from;
      table[end++] = to;
      table[end++] = count;
    }
  }

  /** Returns each run's start in the source, its start in the target, and its length. */
  public int[] table() {
    return table;
  }

  /** Returns how much of the {@link #table} is in use. */
  public int end() {
    return end;
  }

  public int step() {
    return step;
  }

  public int sourcePlane() {
    return sourcePlane;
  }

  public int targetPlane() {
    return targetPlane;
  }

  /** Returns an index in a source plane from which on no run reads. */
  public int sourceEnd() {
    return sourceEnd;
  }

  /** Returns an index in a target plane from which on no run writes. */
  public int targetEnd() {
    return targetEnd;
  }
}

package ai.rondo.internal.kernel;

import ai.rondo.tensor.ElementType;
import java.util.function.Supplier;

/**
 * The ranges by which rows of floats are quantised to unsigned bytes. Each is a lowest and a
 * highest value around zero. A NaN among the floats makes its range NaN, so that it is not lost in
 * what follows. Row i belongs to range (i / rowsEach) mod count.
 *
 * @param ends holds the two ends of each range, in the memory that the rows lie in
 */
public record DynamicRanges(Supplier<Object> ends, int count, int rowsEach) {
  /** Plans so many ranges. One alone takes all rows. */
  public static DynamicRanges in(Scratch scratch, int count, int rowsEach) {
    return new DynamicRanges(
        scratch.array(ElementType.FLOAT, 2 * count), count, Math.max(1, rowsEach));
  }

  /** Starts again from zero alone. */
  public DynamicRanges clear() {
    Runs.clear(ends.get(), 0, 2 * count);
    return this;
  }

  /** Returns where the ends of a row's range lie. */
  public int at(int row) {
    return count == 1 ? 0 : 2 * (row / rowsEach % count);
  }

  /** Returns the distance between two levels of a row. */
  public float scale(int row) {
    float scale = (end(at(row) + 1) - end(at(row))) / 255;
    return scale == 0 ? 1 : scale;
  }

  /** Returns the level that stands for zero in a row. */
  public int zero(int row) {
    return (int) Math.min(Math.rint(-end(at(row)) / scale(row)), 255);
  }

  private float end(int at) {
    return (float) Runs.get(ends.get(), at);
  }
}

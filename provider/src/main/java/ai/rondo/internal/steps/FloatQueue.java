package ai.rondo.internal.steps;

import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * Floats that wait in order, in one piece of an array that callers read and write directly. Once it
 * has grown to its usual size, it allocates nothing.
 */
public final class FloatQueue {
  private float[] array = {};
  private int first;
  private int end;
  private long dropped;

  /** Returns the array, which {@link #extend} may replace. */
  public float[] array() {
    return array;
  }

  /** Returns the index of the oldest float. */
  public int first() {
    return first;
  }

  public int size() {
    return end - first;
  }

  /** Returns how many floats have left by {@link #drop}. */
  public long dropped() {
    return dropped;
  }

  /** Adds floats that the caller has yet to write, and returns the index of the first. */
  public int extend(int count) {
    if (count > array.length - end) {
      int size = size();
      int needed = Shapes.dimension((long) size + count);
      // With a third of the array free after each move, moves cost a constant time for each float.
      long roomy = Math.min(Shapes.MAX_SIZE, needed + size / 2L);
      float[] moved =
          roomy <= array.length
              ? array
              : new float[(int) Math.min(Shapes.MAX_SIZE, roomy + roomy / 4)];
      System.arraycopy(array, first, moved, 0, size);
      array = moved;
      first = 0;
      end = size;
    }
    end += count;
    return end - count;
  }

  public void add(float[] values, int offset, int count) {
    int at = extend(count);
    System.arraycopy(values, offset, array, at, count);
  }

  public void addZeros(int count) {
    int at = extend(count);
    Arrays.fill(array, at, at + count, 0);
  }

  /** Removes the oldest floats. */
  public void drop(int count) {
    first += count;
    dropped += count;
  }

  /** Takes back the newest floats. */
  public void retract(int count) {
    end -= count;
  }

  /** Moves the oldest floats into an array. */
  public void take(float[] destination, int offset, int count) {
    System.arraycopy(array, first, destination, offset, count);
    drop(count);
  }
}

package ai.rondo.internal.frames;

import java.util.Iterator;
import java.util.OptionalInt;

/** Takes a stream through its source, and turns the outputs into lines of CSV or into audio. */
public interface Layout {
  /** Takes lines, and may fail as its destination does. */
  interface Lines<E extends Exception> {
    void accept(String line) throws E;
  }

  /**
   * Gives a header, and then lines that say when they start and hold the outputs' values.
   *
   * @param rate the rows in a second; without it, a line starts with its first row, from 1
   */
  <E extends Exception> void lines(OptionalInt rate, Lines<E> lines) throws E;

  /** Returns the one output that has a sample for each of the source's. */
  Iterator<float[]> audio();
}

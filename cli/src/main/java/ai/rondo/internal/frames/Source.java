package ai.rondo.internal.frames;

import ai.rondo.data.TableReader;
import ai.rondo.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Supplier;

/** Rows of numbers that are read from start to end. */
public interface Source {
  /** Returns the numbers in a row. */
  int width();

  /** Stores whole rows, and returns the count of numbers, which is less only at the end. */
  int read(double[] values, int offset, int length);

  /** Returns a file's rows. */
  static Source of(TableReader table) {
    return of(table.columns().size(), table::next);
  }

  /** Returns the rows of a table [rows, columns]. */
  static Source of(Tensor table) {
    Queue<Tensor> only = new ArrayDeque<>(List.of(table));
    return of(table.shape()[1], () -> Optional.ofNullable(only.poll()));
  }

  private static Source of(int width, Supplier<Optional<Tensor>> blocks) {
    return new Source() {
      private double[] block = {};
      private int used;

      @Override
      public int width() {
        return width;
      }

      @Override
      public int read(double[] values, int offset, int length) {
        int done = 0;
        while (done < length) {
          if (used == block.length) {
            Optional<Tensor> next = blocks.get();
            if (next.isEmpty()) {
              break;
            }
            block = next.get().toDoubleArray();
            used = 0;
          }
          int count = Math.min(length - done, block.length - used);
          System.arraycopy(block, used, values, offset + done, count);
          used += count;
          done += count;
        }
        return done;
      }
    };
  }
}

package ai.rondo.internal.frames;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.function.LongConsumer;

/** Takes a stream through a source. Each frame is preceded by its context: the rows before it. */
public final class Frames {
  /** The most rows of zeros that are tried in order to reach a length that the model takes. */
  private static final int MOST_ADDED = 4096;

  private final Steps stream;
  private final StepInputs inputs;
  private final Source source;
  private final int frame;
  private final int[] shape;
  private final double[] values;
  private final LongConsumer progress;
  private long start;
  private int filled;
  private int added;
  private boolean finished;

  /**
   * Starts before the first frame, whose context is zeros.
   *
   * @param progress is told how many rows have been read
   */
  public Frames(
      Steps stream,
      StepInputs inputs,
      Source source,
      int frame,
      int context,
      LongConsumer progress) {
    this.stream = stream;
    this.inputs = inputs;
    this.source = source;
    this.frame = frame;
    this.progress = progress;
    shape = inputs.shape(Shapes.dimension((long) frame + context), source.width());
    values = new double[Shapes.size(shape)];
  }

  /** Returns the rows in a whole frame. */
  public int frame() {
    return frame;
  }

  /** Returns the number of rows before the current frame. */
  public long start() {
    return start;
  }

  /** Returns how many rows of the current frame the source has filled; the rest are zeros. */
  public int filled() {
    return filled;
  }

  /** Reads the next frame, and returns how many rows it has. */
  int advance() {
    int size = frame * source.width();
    int kept = values.length - size;
    System.arraycopy(values, size, values, 0, kept);
    int count = source.read(values, kept, size);
    Arrays.fill(values, kept + count, values.length, 0);
    start += filled;
    filled = count / source.width();
    progress.accept(start + filled);
    return filled;
  }

  /** Returns whether {@link #toTheEnd} has given what the stream held back. */
  boolean isFinished() {
    return finished;
  }

  /** Returns how many rows of zeros the model needed after the source's last. */
  public int added() {
    return added;
  }

  /** Runs the model on the current frame. */
  Map<String, Tensor> step() {
    int width = source.width();
    return stream.step(inputs.with(Tensor.of(values, values.length / width, width), shape));
  }

  /** Returns the results of each step, the last of which may be short, and then of the finish. */
  Iterator<Map<String, Tensor>> toTheEnd() {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return !finished;
      }

      @Override
      public Map<String, Tensor> next() {
        if (advance() > 0) {
          return filled == frame ? step() : stepOn(values, filled);
        }
        if (start == 0) {
          throw new InvalidDataException("the file has no rows or samples");
        }
        try {
          Map<String, Tensor> rest = stream.finish();
          finished = true;
          return rest;
        } catch (InvalidDataException wrongLength) {
          // A model that stacks frames, say, takes only lengths that fill its last stack.
          if (++added > MOST_ADDED) {
            throw wrongLength;
          }
          return stepOn(new double[source.width()], 1);
        }
      }
    };
  }

  private Map<String, Tensor> stepOn(double[] table, int rows) {
    int width = source.width();
    Tensor given = Tensor.of(Arrays.copyOf(table, rows * width), rows, width);
    return stream.step(inputs.with(given, inputs.shape(rows, width)));
  }
}

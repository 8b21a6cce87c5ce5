package ai.rondo.internal.frames;

import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/** Takes a stream through a source. Each frame is preceded by its context: the rows before it. */
public final class Frames {
  private final UnaryOperator<Map<String, Tensor>> stream;
  private final StepInputs inputs;
  private final Source source;
  private final int frame;
  private final int[] shape;
  private final double[] values;
  private final LongConsumer progress;
  private long start;
  private int filled;

  /**
   * Starts before the first frame, whose context is zeros.
   *
   * @param stream takes a step
   * @param progress is told how many rows have been read
   */
  public Frames(
      UnaryOperator<Map<String, Tensor>> stream,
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

  /** Runs the model on the current frame. */
  Map<String, Tensor> step() {
    int width = source.width();
    return stream.apply(inputs.with(Tensor.of(values, values.length / width, width), shape));
  }
}

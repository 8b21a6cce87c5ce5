package ai.rondo.internal.frames;

import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.steps.FloatQueue;
import ai.rondo.internal.steps.StepInputs;
import ai.rondo.internal.steps.Steps;
import ai.rondo.internal.steps.Track;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;

/** Takes a stream through a table. Each frame is preceded by its context: the rows before it. */
public final class Frames {
  private final Steps steps;
  private final SessionStream stream;
  private final boolean delayed;
  private final StepInputs inputs;
  private final Source source;
  private final int frame;
  private final int[] shape;
  private final double[] values;
  private final FloatQueue samples = new FloatQueue();
  private long start;
  private int filled;
  private boolean whole = true;

  /** Starts before the first frame, whose context is zeros. */
  public Frames(Steps steps, StepInputs inputs, Source source, int frame, int context) {
    this.steps = steps;
    this.inputs = inputs;
    this.source = source;
    this.frame = frame;
    steps.checkContext(context, inputs);
    stream = steps.newStream();
    delayed = !steps.timing().isImmediate();
    shape = inputs.shape(Shapes.dimension((long) frame + context), source.width());
    values = new double[Shapes.size(shape)];
  }

  /** Returns the number of rows that have been read. */
  public long rows() {
    return start + filled;
  }

  /** Returns false if the last rows make no whole frame, and so have no line. */
  public boolean isWhole() {
    return whole;
  }

  /** Lays out the results of the next frame, and returns false once the table has ended. */
  public boolean feed(Layout layout) {
    advance();
    if (filled == frame || (delayed && filled > 0)) {
      layout.accept(start, step());
      return true;
    }
    Map<String, Tensor> held = delayed ? Steps.tryToFinish(stream) : Map.of();
    whole = filled == 0 && held != null;
    if (held != null && !held.isEmpty()) {
      layout.accept(start, held);
    }
    return false;
  }

  /**
   * Gives the next frame's audio, and returns false once the table has ended. Silence completes the
   * last frame, and what answers it is cut off.
   */
  public boolean feedAudio(Consumer<float[]> audio) {
    advance();
    if (filled > 0) {
      give(step(), delayed ? Long.MAX_VALUE : rows(), audio);
    } else if (delayed) {
      Runnable silence =
          () -> {
            whole = false;
            give(stepOn(new double[source.width()], 1), rows(), audio);
          };
      Map<String, Tensor> held = Steps.finishAudio(stream, silence);
      give(held, whole ? Long.MAX_VALUE : rows(), audio);
    }
    return filled > 0;
  }

  private void give(Map<String, Tensor> results, long length, Consumer<float[]> audio) {
    Track.ofSamples(Track.of(steps.select(results), steps.timing(), frame, 1), steps.timing())
        .append(results, samples);
    float[] piece =
        new float[(int) Math.max(0, Math.min(samples.size(), length - samples.dropped()))];
    samples.take(piece, 0, piece.length);
    audio.accept(piece);
  }

  /** Reads the next frame. What the table lacks of it is zeros. */
  private void advance() {
    int size = frame * source.width();
    int kept = values.length - size;
    System.arraycopy(values, size, values, 0, kept);
    int count = source.read(values, kept, size);
    Arrays.fill(values, kept + count, values.length, 0);
    start += filled;
    filled = count / source.width();
    if (rows() == 0) {
      throw new InvalidDataException("the file has no rows");
    }
  }

  private Map<String, Tensor> step() {
    int width = source.width();
    return delayed && filled < frame
        ? stepOn(values, filled)
        : stream.step(inputs.with(Tensor.of(values, values.length / width, width), shape));
  }

  private Map<String, Tensor> stepOn(double[] table, int rows) {
    int width = source.width();
    Tensor given = Tensor.of(Arrays.copyOf(table, rows * width), rows, width);
    return stream.step(inputs.with(given, inputs.shape(rows, width)));
  }
}

package ai.rondo.internal.steps;

import ai.rondo.StreamTiming;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * An output of floats, read as a series of frames. One without a time axis has a frame in each
 * step.
 *
 * @param name the output
 * @param axis its time axis, or −1
 * @param dimensions the shape of a frame, without its axes of size 1
 * @param span the samples or rows that pass from one frame to the next
 */
public record Track(String name, int axis, List<Integer> dimensions, double span) {
  /**
   * Describes the outputs of floats among a step's results.
   *
   * @param frame the samples or rows in a step
   * @param unit those in one position along the input's time axis
   */
  public static List<Track> of(
      Map<String, Tensor> results, StreamTiming timing, int frame, double unit) {
    return results.entrySet().stream()
        .filter(result -> result.getValue().type().isFloatingPoint())
        .map(
            result -> {
              StreamTiming.Output timed = timing.outputs().get(result.getKey());
              int axis = timed == null ? -1 : timed.axis();
              int[] shape = result.getValue().shape();
              return new Track(
                  result.getKey(),
                  axis,
                  IntStream.range(0, shape.length)
                      .filter(i -> i != axis && shape[i] != 1)
                      .mapToObj(i -> shape[i])
                      .toList(),
                  timed == null ? frame : unit * timed.steps() / timed.frames());
            })
        .toList();
  }

  /** Returns the one track that fits, or refuses in words that follow "exactly one with". */
  public static Track only(List<Track> tracks, Predicate<Track> fits, String expected) {
    List<Track> fitting = tracks.stream().filter(fits).toList();
    if (fitting.size() != 1) {
      throw new InvalidDataException(
          "the outputs of floats are [%s], expected exactly one with %s; AudioOptions.withOutputs chooses an output"
              .formatted(
                  tracks.stream().map(Track::describe).collect(Collectors.joining(", ")),
                  expected));
    }
    return fitting.get(0);
  }

  /** Returns the one track that has a value for each sample. */
  public static Track ofSamples(List<Track> tracks, StreamTiming timing) {
    return only(
        tracks,
        track -> track.width() == track.span && track.followsTime(timing),
        "a value for each sample, to give as audio");
  }

  /** In a stream that holds frames back, an output without time is not of the latest step. */
  public boolean followsTime(StreamTiming timing) {
    return axis >= 0 || timing.isImmediate();
  }

  /** Returns the number of values in a frame. */
  public int width() {
    return dimensions.stream().reduce(1, Math::multiplyExact);
  }

  /** Adds this output's frames to a queue, one after the other. */
  public void append(Map<String, Tensor> results, FloatQueue queue) {
    DenseTensor value = DenseTensor.from(Objects.requireNonNull(results.get(name)));
    int[] shape = value.dims();
    int outer = axis < 0 ? 1 : Shapes.size(shape, 0, axis);
    if (outer == 1 && value.array() instanceof float[] floats) {
      queue.add(floats, 0, value.size());
      return;
    }
    int frames = axis < 0 ? 1 : shape[axis];
    int inner = Shapes.size(shape, axis + 1, shape.length);
    int to = queue.extend(value.size());
    for (int frame = 0; frame < frames; frame++) {
      for (int row = 0; row < outer; row++) {
        for (int i = 0; i < inner; i++) {
          queue.array()[to++] =
              (float) Storage.get(value.array(), (row * frames + frame) * inner + i);
        }
      }
    }
  }

  private String describe() {
    return "\"%s\" with %d values for every %s samples"
        .formatted(name, width(), span == (long) span ? "" + (long) span : "" + span);
  }
}

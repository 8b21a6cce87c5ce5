package ai.rondo.internal.frames;

import ai.rondo.StreamTiming;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.CsvLine;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The results of a stream with strides or look-ahead, whose steps return any number of frames. They
 * are laid out by the outputs' own frames, and so don't depend on how the source is cut.
 */
public final class DelayedResults implements Layout {
  private final Frames frames;
  private final List<String> outputs;
  private final Map<String, StreamTiming.Output> timed = new LinkedHashMap<>();

  /** Takes the outputs to give, which must all have frames at one rate, or all have none. */
  public DelayedResults(Frames frames, StreamTiming timing, List<String> outputs) {
    this.frames = frames;
    this.outputs = outputs;
    outputs.forEach(name -> timed.compute(name, (key, none) -> timing.outputs().get(name)));
  }

  /** Gives a line for each frame of the outputs. */
  @Override
  public <E extends Exception> void lines(OptionalInt rate, Lines<E> lines) throws E {
    if (timed.isEmpty()) {
      summaries(rate, lines);
      return;
    }
    StreamTiming.Output first = timed.values().iterator().next();
    if (timed.size() < Set.copyOf(outputs).size()
        || timed.values().stream().anyMatch(other -> other.rate() != first.rate())) {
      throw new InvalidDataException(
          "the outputs "
              + outputs
              + " come at different rates, so no row can hold them all;"
              + " --fetch chooses outputs");
    }
    List<Queue<Tensor>> waiting =
        outputs.stream().<Queue<Tensor>>map(name -> new ArrayDeque<>()).toList();
    List<Integer> sizes = new ArrayList<>(Collections.nCopies(outputs.size(), 0));
    long written = 0;
    for (Iterator<Map<String, Tensor>> steps = frames.toTheEnd(); steps.hasNext(); ) {
      Map<String, Tensor> step = steps.next();
      for (int i = 0; i < outputs.size(); i++) {
        for (Tensor frame : framesOf(outputs.get(i), step)) {
          waiting.get(i).add(frame);
          sizes.set(i, frame.size());
        }
      }
      // At the end, an output that is shorter than another leaves its cells empty.
      while (frames.isFinished()
          ? !waiting.stream().allMatch(Queue::isEmpty)
          : waiting.stream().noneMatch(Queue::isEmpty)) {
        if (written == 0) {
          lines.accept(Results.header(rate, outputs, sizes));
        }
        List<String> cells = new ArrayList<>();
        cells.add(Results.start((double) written++ * first.steps() / first.frames(), rate));
        for (int i = 0; i < outputs.size(); i++) {
          Tensor frame = waiting.get(i).poll();
          cells.addAll(
              frame == null ? Collections.nCopies(sizes.get(i), "") : CsvLine.cells(frame));
        }
        lines.accept(CsvLine.of(cells));
      }
    }
  }

  /** Outputs that describe the sequence so far get a line after each step, and one at the end. */
  private <E extends Exception> void summaries(OptionalInt rate, Lines<E> lines) throws E {
    boolean first = true;
    for (Iterator<Map<String, Tensor>> steps = frames.toTheEnd(); steps.hasNext(); first = false) {
      Map<String, Tensor> step = steps.next();
      List<Tensor> values =
          outputs.stream().map(name -> Objects.requireNonNull(step.get(name))).toList();
      if (first) {
        lines.accept(Results.header(rate, outputs, values.stream().map(Tensor::size).toList()));
      }
      List<String> cells = new ArrayList<>(List.of(Results.start((double) frames.start(), rate)));
      values.forEach(value -> cells.addAll(CsvLine.cells(value)));
      lines.accept(CsvLine.of(cells));
    }
  }

  /** The audio is what a run on the whole source gives, and so has no delay. */
  @Override
  public Iterator<float[]> audio() {
    if (timed.size() != 1) {
      throw noAudio("the outputs along time are " + timed.keySet());
    }
    String name = timed.keySet().iterator().next();
    StreamTiming.Output output = Objects.requireNonNull(timed.get(name));
    Iterator<Map<String, Tensor>> steps = frames.toTheEnd();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return steps.hasNext();
      }

      @Override
      public float[] next() {
        Tensor value = Objects.requireNonNull(steps.next().get(name));
        int[] shape = value.shape();
        int outer = Shapes.size(shape, 0, output.axis());
        long each = (long) outer * Shapes.size(shape, output.axis() + 1, shape.length);
        if (each * output.frames() != output.steps() || !value.type().isFloatingPoint()) {
          throw noAudio(
              "output \"%s\" has %d values for every %d samples"
                  .formatted(name, each * output.frames(), output.steps()));
        }
        return Slices.transposed(value.reshape(outer, value.size() / outer)).toFloatArray();
      }
    };
  }

  private static InvalidDataException noAudio(String found) {
    return new InvalidDataException(
        found
            + ", expected exactly one output with a float for each sample to write as audio;"
            + " --fetch chooses an output, and a file that doesn't end in .wav gets CSV");
  }

  private List<Tensor> framesOf(String output, Map<String, Tensor> step) {
    Tensor value = Objects.requireNonNull(step.get(output));
    int axis = Objects.requireNonNull(timed.get(output)).axis();
    return IntStream.range(0, value.shape()[axis])
        .mapToObj(at -> Slices.take(value, axis, new int[] {at}))
        .toList();
  }
}

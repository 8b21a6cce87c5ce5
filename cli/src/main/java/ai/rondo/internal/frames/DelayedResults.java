package ai.rondo.internal.frames;

import ai.rondo.StreamTiming;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.CsvLine;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Gives a line for each frame of the outputs of a stream with strides or look-ahead. Its steps
 * return any number of frames, so the lines don't depend on how the source is cut.
 */
final class DelayedResults implements Layout {
  private final List<String> outputs;
  private final List<StreamTiming.Output> timed;
  private final int unit;
  private final OptionalInt rate;
  private final Consumer<String> lines;
  private final List<Queue<Tensor>> waiting;
  private final List<Integer> sizes;
  private long written;

  DelayedResults(
      StreamTiming timing,
      List<String> outputs,
      int unit,
      OptionalInt rate,
      Consumer<String> lines) {
    this.outputs = outputs;
    this.unit = unit;
    this.rate = rate;
    this.lines = lines;
    timed = outputs.stream().map(timing.outputs()::get).filter(Objects::nonNull).toList();
    if (timed.size() < outputs.size()
        || timed.stream().map(StreamTiming.Output::rate).distinct().count() > 1) {
      throw new InvalidDataException(
          "the outputs %s come at different rates, so no row can hold them all; --fetch chooses outputs"
              .formatted(outputs));
    }
    waiting = outputs.stream().<Queue<Tensor>>map(name -> new ArrayDeque<>()).toList();
    sizes = new ArrayList<>(Collections.nCopies(outputs.size(), 0));
  }

  @Override
  public void accept(long start, Map<String, Tensor> step) {
    for (int i = 0; i < outputs.size(); i++) {
      Tensor value = Objects.requireNonNull(step.get(outputs.get(i)));
      int axis = timed.get(i).axis();
      for (int at = 0; at < value.shape()[axis]; at++) {
        Tensor frame = Slices.take(value, axis, new int[] {at});
        waiting.get(i).add(frame);
        sizes.set(i, frame.size());
      }
    }
    while (waiting.stream().noneMatch(Queue::isEmpty)) {
      writeLine();
    }
  }

  /** An output that is shorter than another leaves its cells empty. */
  @Override
  public boolean finish() {
    while (!waiting.stream().allMatch(Queue::isEmpty)) {
      writeLine();
    }
    return written > 0;
  }

  private void writeLine() {
    if (written == 0) {
      lines.accept(Results.header(rate, outputs, sizes));
    }
    StreamTiming.Output first = timed.get(0);
    List<String> cells = new ArrayList<>();
    cells.add(Results.start((double) written++ * unit * first.steps() / first.frames(), rate));
    for (int i = 0; i < outputs.size(); i++) {
      Tensor frame = waiting.get(i).poll();
      cells.addAll(frame == null ? Collections.nCopies(sizes.get(i), "") : CsvLine.cells(frame));
    }
    lines.accept(CsvLine.of(cells));
  }
}

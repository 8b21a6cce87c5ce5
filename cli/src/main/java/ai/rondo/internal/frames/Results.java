package ai.rondo.internal.frames;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.CsvLine;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The results of a stream that answers each frame at once, laid out by those frames. */
public final class Results implements Layout {
  private final Frames frames;
  private final List<String> outputs;

  public Results(Frames frames, List<String> outputs) {
    this.frames = frames;
    this.outputs = outputs;
  }

  /** Gives a line for each whole frame. */
  @Override
  public <E extends Exception> void lines(OptionalInt rate, Lines<E> lines) throws E {
    List<Integer> sizes = List.of();
    while (frames.advance() == frames.frame()) {
      Map<String, Tensor> all = frames.step();
      List<Tensor> values =
          outputs.stream().map(name -> Objects.requireNonNull(all.get(name))).toList();
      List<Integer> found = values.stream().map(Tensor::size).toList();
      if (frames.start() == 0) {
        sizes = found;
        lines.accept(header(rate, outputs, sizes));
      } else if (!found.equals(sizes)) {
        throw new InvalidDataException(
            "the outputs "
                + outputs
                + " have "
                + found
                + " values in frame "
                + (frames.start() / frames.frame() + 1)
                + ", expected the first frame's "
                + sizes
                + "; --fetch chooses outputs");
      }
      List<String> cells = new ArrayList<>();
      cells.add(start((double) frames.start(), rate));
      values.forEach(value -> cells.addAll(CsvLine.cells(value)));
      lines.accept(CsvLine.of(cells));
    }
    if (frames.start() == 0) {
      throw new InvalidDataException(
          "the file has "
              + frames.filled()
              + " rows or samples, expected at least one frame of "
              + frames.frame());
    }
  }

  /**
   * The last frame is padded with silence and its result cut, so the audio is as long as the
   * source.
   */
  @Override
  public Iterator<float[]> audio() {
    if (frames.advance() == 0) {
      throw new InvalidDataException("the file has no samples");
    }
    return Stream.iterate(frames.filled(), rows -> rows > 0, rows -> frames.advance())
        .map(rows -> Arrays.copyOf(samples(frames.step(), frames.frame()), rows))
        .iterator();
  }

  private float[] samples(Map<String, Tensor> all, int frame) {
    List<Map.Entry<String, Tensor>> chosen =
        all.entrySet().stream().filter(output -> outputs.contains(output.getKey())).toList();
    List<Tensor> fitting =
        chosen.stream()
            .map(Map.Entry::getValue)
            .filter(value -> value.size() == frame && value.type().isFloatingPoint())
            .toList();
    if (fitting.size() != 1) {
      throw new InvalidDataException(
          "the outputs are "
              + chosen
              + ", expected exactly one with the frame's "
              + frame
              + " samples to write as audio; --fetch chooses an output, and a file that doesn't end"
              + " in .wav gets CSV");
    }
    return fitting.get(0).toFloatArray();
  }

  /** Returns the cell that says when a line starts, given the number of rows before it. */
  static String start(double rows, OptionalInt rate) {
    return CsvLine.number(rate.isPresent() ? rows / rate.getAsInt() : rows + 1);
  }

  static String header(OptionalInt rate, List<String> outputs, List<Integer> sizes) {
    List<String> names = new ArrayList<>(List.of(rate.isPresent() ? "seconds" : "row"));
    for (int i = 0; i < outputs.size(); i++) {
      String name = outputs.get(i);
      int size = sizes.get(i);
      IntStream.range(0, size).forEach(at -> names.add(size == 1 ? name : name + "[" + at + "]"));
    }
    return CsvLine.header(names);
  }
}

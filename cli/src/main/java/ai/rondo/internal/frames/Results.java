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

/** Turns the outputs of each frame into a line of CSV, or into audio. */
public final class Results {
  /** Takes lines, and may fail as its destination does. */
  public interface Lines<E extends Exception> {
    void accept(String line) throws E;
  }

  private Results() {}

  /**
   * Gives a header and a line for each whole frame: when it starts, and the outputs' values.
   *
   * @param rate the rows in a second; without it, a frame's first row is given, from 1
   */
  public static <E extends Exception> void lines(
      Frames frames, List<String> outputs, OptionalInt rate, Lines<E> lines) throws E {
    List<Integer> sizes = List.of();
    while (frames.advance() == frames.frame()) {
      Map<String, Tensor> all = frames.step();
      List<Tensor> values =
          outputs.stream().map(name -> Objects.requireNonNull(all.get(name))).toList();
      List<Integer> found = values.stream().map(Tensor::size).toList();
      if (frames.start() == 0) {
        sizes = found;
        lines.accept(header(rate.isPresent() ? "seconds" : "row", outputs, sizes));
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
      cells.add(
          CsvLine.number(
              rate.isPresent() ? (double) frames.start() / rate.getAsInt() : frames.start() + 1));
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
   * Returns the output that has a sample for each of a frame's. The last frame is padded with
   * silence and its result cut, so the audio is as long as the source.
   */
  public static Iterator<float[]> audio(Frames frames, List<String> outputs) {
    if (frames.advance() == 0) {
      throw new InvalidDataException("the file has no samples");
    }
    return Stream.iterate(frames.filled(), rows -> rows > 0, rows -> frames.advance())
        .map(rows -> Arrays.copyOf(samples(frames.step(), outputs, frames.frame()), rows))
        .iterator();
  }

  private static float[] samples(Map<String, Tensor> all, List<String> outputs, int frame) {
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

  private static String header(String time, List<String> outputs, List<Integer> sizes) {
    List<String> names = new ArrayList<>(List.of(time));
    for (int i = 0; i < outputs.size(); i++) {
      String name = outputs.get(i);
      int size = sizes.get(i);
      IntStream.range(0, size).forEach(at -> names.add(size == 1 ? name : name + "[" + at + "]"));
    }
    return CsvLine.header(names);
  }
}

package ai.rondo.internal.frames;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.csv.CsvLine;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Gives a line for each step. */
final class Results implements Layout {
  private final List<String> outputs;
  private final OptionalInt rate;
  private final Consumer<String> lines;
  private List<Integer> sizes = List.of();
  private long count;

  Results(List<String> outputs, OptionalInt rate, Consumer<String> lines) {
    this.outputs = outputs;
    this.rate = rate;
    this.lines = lines;
  }

  @Override
  public void accept(long start, Map<String, Tensor> all) {
    List<Tensor> values =
        outputs.stream().map(name -> Objects.requireNonNull(all.get(name))).toList();
    List<Integer> found = values.stream().map(Tensor::size).toList();
    if (count++ == 0) {
      sizes = found;
      lines.accept(header(rate, outputs, sizes));
    } else if (!found.equals(sizes)) {
      throw new InvalidDataException(
          "the outputs %s have %s values in frame %d, expected the first frame's %s; --fetch chooses outputs"
              .formatted(outputs, found, count, sizes));
    }
    List<String> cells = new ArrayList<>();
    cells.add(start((double) start, rate));
    values.forEach(value -> cells.addAll(CsvLine.cells(value)));
    lines.accept(CsvLine.of(cells));
  }

  @Override
  public boolean finish() {
    return count > 0;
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

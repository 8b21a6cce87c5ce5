package ai.rondo.internal.stream;

import ai.rondo.graph.Model;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.TimeInputs;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.Pipeline;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Feeds a sequence in chunks, and puts the results together for comparison with the whole. */
public final class Chunks {
  private final Map<String, Integer> timeAxes;
  private final Set<String> lengths;

  /**
   * Describes how inputs are cut.
   *
   * @param timeAxes the time axis of each input that has one
   * @param lengths the inputs that hold the number of steps of each row
   */
  private Chunks(Map<String, Integer> timeAxes, Set<String> lengths) {
    this.timeAxes = timeAxes;
    this.lengths = lengths;
  }

  /**
   * Returns how a model's inputs are cut; null if its time is fixed, or shares an axis with
   * something else.
   */
  public static @Nullable Chunks of(Model model) {
    Pipeline pipeline = new Pipeline(model, Environment.plain());
    TimeInputs inputs = Timeline.of(pipeline.outline(), pipeline.environment()).inputs;
    boolean plain = inputs.places().values().stream().allMatch(Place::isWhole);
    return inputs.steps().isConstant() || inputs.places().isEmpty() || !plain
        ? null
        : new Chunks(inputs.axes(), inputs.lengths());
  }

  /** Returns the number of steps in the shortest of the inputs that have a time axis. */
  public int steps(Map<String, Tensor> inputs) {
    return timeAxes.entrySet().stream()
        .mapToInt(
            time -> Objects.requireNonNull(inputs.get(time.getKey())).shape()[time.getValue()])
        .min()
        .orElse(0);
  }

  /**
   * Returns what a stream gives in all: each output's chunks joined, or its last value if it has
   * the whole's shape in every chunk.
   *
   * @param sizes the relative sizes of the chunks, whose sum divides the length of each time axis
   * @param whole the outputs for the whole sequence, which tell how chunks are to be joined
   */
  public Map<String, Tensor> run(
      UnaryOperator<Map<String, Tensor>> stream,
      Map<String, Tensor> inputs,
      int[] sizes,
      Map<String, Tensor> whole) {
    List<Map<String, Tensor>> results = new ArrayList<>();
    int total = IntStream.of(sizes).sum();
    int from = 0;
    for (int size : sizes) {
      results.add(stream.apply(cut(inputs, from, size, total)));
      from += size;
    }
    Set<Integer> rowCounts = new TreeSet<>(Set.of(1));
    inputs
        .values()
        .forEach(
            input -> IntStream.of(input.shape()).filter(size -> size > 0).forEach(rowCounts::add));
    Map<String, Tensor> joined = new LinkedHashMap<>();
    whole.forEach(
        (name, expected) ->
            joined.put(
                name,
                join(
                    results.stream()
                        .map(result -> Objects.requireNonNull(result.get(name)))
                        .toList(),
                    expected,
                    rowCounts)));
    return joined;
  }

  /** Returns the largest difference, as a share of the expected values' largest magnitude. */
  private static double difference(Tensor actual, Tensor expected) {
    if (!Arrays.equals(actual.shape(), expected.shape())) {
      return Double.POSITIVE_INFINITY;
    }
    if (!expected.type().isFloatingPoint()) {
      return actual.equals(expected) ? 0 : 1;
    }
    double[] a = actual.toDoubleArray();
    double[] b = expected.toDoubleArray();
    double scale = Arrays.stream(b).map(Math::abs).filter(Double::isFinite).max().orElse(0);
    double largest = 0;
    for (int i = 0; i < a.length; i++) {
      double gap = Double.compare(a[i], b[i]) == 0 ? 0 : Math.abs(a[i] - b[i]);
      largest = Math.max(largest, Double.isNaN(gap) ? Double.POSITIVE_INFINITY : gap);
    }
    return largest == 0 ? 0 : largest / scale;
  }

  private Map<String, Tensor> cut(Map<String, Tensor> inputs, int from, int size, int total) {
    Map<String, Tensor> chunk = new HashMap<>(inputs);
    inputs.forEach(
        (name, input) -> {
          Integer axis = timeAxes.get(name);
          if (axis != null) {
            int part = input.shape()[axis] / total;
            int[] steps = IntStream.range(from * part, (from + size) * part).toArray();
            chunk.put(name, Slices.take(input, axis, steps));
          }
        });
    int unit = steps(inputs) / total;
    for (String name : lengths) {
      Tensor given = Objects.requireNonNull(inputs.get(name));
      long[] left =
          Arrays.stream(given.toLongArray())
              .map(length -> Math.max(0, Math.min(length - (long) from * unit, (long) size * unit)))
              .toArray();
      chunk.put(name, Tensor.wrap(left, given.shape()).cast(given.type()));
    }
    return chunk;
  }

  /** An axis may hold the frames row by row, so each possible number of rows is tried. */
  private static Tensor join(List<Tensor> pieces, Tensor expected, Set<Integer> rowCounts) {
    Tensor best = pieces.get(pieces.size() - 1);
    int[] shape = expected.shape();
    int axis = Arrays.mismatch(best.shape(), shape);
    if (axis < 0
        || axis >= shape.length
        || pieces.stream().mapToLong(Tensor::size).sum() != expected.size()
        || expected.size() == 0) {
      return best;
    }
    for (int rows : rowCounts) {
      int blocks = Shapes.size(shape, 0, axis) * rows;
      if (shape[axis] % rows == 0
          && pieces.stream().allMatch(piece -> piece.size() % blocks == 0)) {
        DenseTensor joined = DenseTensor.from(Tensor.zeros(expected.type(), shape));
        for (int block = 0, at = 0; block < blocks; block++) {
          for (Tensor piece : pieces) {
            int run = piece.size() / blocks;
            System.arraycopy(DenseTensor.from(piece).array(), block * run, joined.array(), at, run);
            at += run;
          }
        }
        best =
            rows == 1 || difference(joined, expected) < difference(best, expected) ? joined : best;
      }
    }
    return best;
  }
}

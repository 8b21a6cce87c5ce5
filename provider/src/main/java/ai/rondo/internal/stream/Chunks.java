package ai.rondo.internal.stream;

import ai.rondo.graph.Model;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Role;
import ai.rondo.internal.axes.TimeInputs;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.load.Pipeline;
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
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Feeds a sequence in chunks, and puts the results together for comparison with the whole. */
public final class Chunks {
  private final Timeline timeline;
  private final Map<String, Place> places;

  private Chunks(Timeline timeline) {
    this.timeline = timeline;
    places = timeline.inputs.places();
  }

  /** Returns how a model's inputs are cut; null if its time is fixed, or shares an axis. */
  public static @Nullable Chunks of(Model model) {
    Pipeline pipeline = new Pipeline(model, Environment.plain());
    Timeline timeline = StateExposer.ofFile(pipeline.outline(), pipeline.environment());
    TimeInputs inputs = timeline.inputs;
    return (inputs.steps().isConstant() && timeline.schedule == null)
            || !inputs.places().values().stream().allMatch(Place::isWhole)
        ? null
        : new Chunks(timeline);
  }

  /** Returns the states of a streaming file with the mark for the last chunk set, if it has one. */
  public static Map<String, Tensor> atTheEnd(Map<String, Tensor> states) {
    Map<String, Tensor> marked = new HashMap<>(states);
    marked.replace(Tally.END, Tensor.of(new long[] {1}, 1));
    return marked;
  }

  /** Returns the number of steps in the shortest of the inputs that have a time axis. */
  public int steps(Map<String, Tensor> inputs) {
    return places.entrySet().stream()
        .mapToInt(
            time ->
                Objects.requireNonNull(inputs.get(time.getKey())).shape()[time.getValue().axis()])
        .min()
        .orElse(0);
  }

  /**
   * Returns what a streaming file gives in all: the chunks of each output joined, or its last value
   * if it describes the sequence so far.
   *
   * @param file runs the model that {@link StateExposer#expose} has written
   * @param first the first value of each state, by its input
   * @param sizes the steps of each chunk, which add up to {@link #steps}
   */
  public Map<String, Tensor> run(
      UnaryOperator<Map<String, Tensor>> file,
      Map<String, Tensor> first,
      Map<String, Tensor> inputs,
      int[] sizes) {
    List<Map<String, Tensor>> results = new ArrayList<>();
    Map<String, Tensor> states = new HashMap<>(first);
    int from = 0;
    for (int size : sizes) {
      Map<String, Tensor> fed = cut(inputs, from, size);
      fed.putAll(results.size() == sizes.length - 1 ? atTheEnd(states) : states);
      Map<String, Tensor> outputs = file.apply(fed);
      states.replaceAll((name, state) -> Objects.requireNonNull(outputs.get(name + "_out")));
      results.add(outputs);
      from += size;
    }

    Map<String, Tensor> joined = new LinkedHashMap<>();
    for (String name : Graphs.names(timeline.folded.graph().outputs())) {
      List<Tensor> pieces =
          results.stream().map(result -> Objects.requireNonNull(result.get(name))).toList();
      joined.put(
          name,
          timeline.trace.role(timeline.axes.term(name)) instanceof Role.Frames frames
              ? join(pieces, frames.place().axis(), rows(frames.place(), inputs))
              : pieces.get(pieces.size() - 1));
    }
    return joined;
  }

  private Map<String, Tensor> cut(Map<String, Tensor> inputs, int from, int size) {
    Map<String, Tensor> chunk = new HashMap<>(inputs);
    int[] steps = IntStream.range(from, from + size).toArray();
    places.forEach(
        (name, place) ->
            chunk.computeIfPresent(name, (key, all) -> Slices.take(all, place.axis(), steps)));
    for (String name : timeline.inputs.lengths()) {
      Tensor given = Objects.requireNonNull(inputs.get(name));
      long[] left =
          Arrays.stream(given.toLongArray())
              .map(length -> Math.max(0, Math.min(length - from, size)))
              .toArray();
      chunk.put(name, Tensor.wrap(left, given.shape()).cast(given.type()));
    }
    return chunk;
  }

  /**
   * Returns how many rows follow one another along time's axis, as after a head on flattened rows.
   */
  private int rows(Place place, Map<String, Tensor> inputs) {
    return Shapes.dimension(place.outer().valueWith(timeline.axes.sizesOf(inputs)).orElse(1));
  }

  private static Tensor join(List<Tensor> pieces, int axis, int rows) {
    int[] shape = pieces.get(0).shape();
    int blocks = Shapes.size(shape, 0, axis) * rows;
    shape[axis] = pieces.stream().mapToInt(piece -> piece.shape()[axis]).sum();
    List<Tensor> columns =
        pieces.stream()
            .map(
                piece ->
                    Slices.transposed(piece.reshape(blocks, piece.size() / Math.max(blocks, 1))))
            .toList();
    return Slices.transposed(Slices.concatenate(columns)).reshape(shape);
  }
}

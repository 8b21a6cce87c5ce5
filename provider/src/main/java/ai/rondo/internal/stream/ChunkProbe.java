package ai.rondo.internal.stream;

import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.axes.OpenAxes;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.LoadedModel;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares chunks with the whole sequence on seeded inputs, for a model that the analysis could not
 * decide. A trial speaks only for the sizes that it had beside time, so each set of such sizes gets
 * one trial per session: a guess when the first stream is made, and the real ones at a first step.
 */
final class ChunkProbe {
  /** Ways to cut a sequence, longest first, since a model may not take a long one. */
  private static final int[][] CUTS = {{1, 2, 5, 1, 247, 1}, {1, 2, 5, 3, 1}, {1, 1, 1}};

  /** Sets of sizes that have passed are forgotten once there are this many. */
  private static final int MOST_REMEMBERED = 64;

  private final LoadedModel model;
  private final Timeline timeline;
  private final Term doubt;
  private final Supplier<StreamState> streams;
  private final Set<Map<String, List<Integer>>> passed = ConcurrentHashMap.newKeySet();

  /** The time axis of each input, once a trial has confirmed it. */
  private volatile @Nullable Map<String, Integer> timeAxes;

  /** The streams must not themselves be probed. */
  ChunkProbe(LoadedModel model, Timeline timeline, Supplier<StreamState> streams) {
    this.model = model;
    this.timeline = timeline;
    this.streams = streams;
    doubt = Objects.requireNonNull(timeline.doubt());
  }

  /** Tries a model that is to be written to a file, and warns if it cannot be tried. */
  static void checkForFile(Model normalized, Timeline timeline) {
    LoadedModel loaded = null;
    try {
      loaded = LoadedModel.load(normalized, Environment.plain());
    } catch (UnsupportedModelException onlyOtherRuntimesRunIt) {
      // The warning below covers this.
    }
    if (loaded == null || !HiddenSteps.plan(loaded).isConfirmed()) {
      StreamPlan.warn(
          "Rondo can neither follow time through "
              + Objects.requireNonNull(timeline.doubt()).node().label()
              + " nor run the model on seeded inputs: compare chunks with the whole sequence before"
              + " you rely on them");
    }
  }

  /** Returns whether a trial has run and passed. */
  boolean hasPassed() {
    return timeAxes != null;
  }

  /** Tries the sizes that the model declares, with a guess for those that it leaves open. */
  void checkDeclared() {
    // Where a Reshape spells out a size of 1, the model may be meant for one row alone.
    List<Size> reshaped =
        Description.of(doubt.node()).rule() == AxisRule.RESHAPE ? doubt.shape() : null;
    int open = reshaped != null && reshaped.contains(Size.ONE) ? 1 : 2;
    Map<String, Tensor> sample = new HashMap<>();
    for (ValueInfo input : model.main().inputs()) {
      List<Dimension> declared = Inputs.declaredShape(input);
      if (declared == null || !(input.type() instanceof ValueType.OfTensor type)) {
        return;
      }
      int[] shape =
          declared.stream()
              .mapToInt(size -> size.isFixed() ? Shapes.dimension(size.size()) : open)
              .toArray();
      if (Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b)
          > model.environment().limits().maxTensorElements()) {
        return;
      }
      sample.put(input.name(), seeded(type.elementType(), shape, new Random(sample.size()), -1));
    }
    check(sample, false);
  }

  /** Tries the sizes of a stream's first inputs, unless they have passed already. */
  void checkFirstStep(Map<String, Tensor> inputs) {
    Map<String, Integer> known = timeAxes;
    if ((known == null || !passed.contains(sizesBeside(known, inputs))) && !check(inputs, false)) {
      // The model may take only whole frames of several positions, such as this chunk has.
      check(inputs, true);
    }
  }

  /** Returns whether any trial could run, and throws if none of those passed. */
  private boolean check(Map<String, Tensor> sample, boolean wholeChunks) {
    String failure = null;
    for (Map<String, Integer> axes : candidates(sample)) {
      for (int[] cut : wholeChunks ? new int[][] {{1, 2, 1}} : CUTS) {
        String differing;
        try {
          differing = differingOutput(axes, sample, cut, wholeChunks);
        } catch (RondoException cannotTakeThisLength) {
          continue;
        }
        if (differing == null) {
          if (passed.size() >= MOST_REMEMBERED) {
            passed.clear();
          }
          passed.add(sizesBeside(axes, sample));
          timeAxes = axes;
          return true;
        }
        failure = failure == null ? differing : failure;
        break;
      }
    }
    if (failure != null) {
      throw Refusals.of(
          doubt.node(),
          "time cannot be followed through it, and on seeded inputs the chunks of output \""
              + failure
              + "\" differ from the whole sequence");
    }
    return false;
  }

  private List<Map<String, Integer>> candidates(Map<String, Tensor> sample) {
    Map<String, Integer> confirmed = timeAxes;
    if (confirmed != null) {
      return List.of(confirmed);
    }
    List<ValueInfo> unplaced = new ArrayList<>(model.main().inputs());
    unplaced.removeIf(
        input ->
            !sample.containsKey(input.name())
                || timeline.inputs.places().containsKey(input.name())
                || timeline.inputs.lengths().contains(input.name()));
    List<Map<String, Integer>> candidates = new ArrayList<>();
    for (Map<String, Integer> choice : OpenAxes.choices(unplaced, sample)) {
      Map<String, Integer> axes = new HashMap<>(choice);
      axes.putAll(timeline.inputs.axes());
      if (!axes.isEmpty()) {
        candidates.add(axes);
      }
    }
    return candidates;
  }

  /** Returns the name of an output whose chunks differ from the whole, or null if none does. */
  private @Nullable String differingOutput(
      Map<String, Integer> axes, Map<String, Tensor> sample, int[] cut, boolean wholeChunks) {
    Map<String, Tensor> inputs = sequence(axes, sample, cut, wholeChunks, -1);
    Map<String, Tensor> whole = model.main().run(inputs, RunControl.NO_TIMEOUT, Tensor.class);
    if (whole.values().stream()
        .anyMatch(
            output ->
                output.type().isFloatingPoint()
                    && Arrays.stream(output.toDoubleArray()).anyMatch(Double::isNaN))) {
      // NaN would hide every difference, and comes mostly from a root or logarithm of the input.
      inputs = sequence(axes, sample, cut, wholeChunks, 0.1);
      whole = model.main().run(inputs, RunControl.NO_TIMEOUT, Tensor.class);
    }
    StreamState stream = streams.get();
    UnaryOperator<Map<String, Tensor>> step =
        chunk -> {
          Map<String, Tensor> outputs = new HashMap<>();
          stream.step(chunk, Map.of(), outputs);
          return outputs;
        };
    Map<String, Tensor> joined =
        new Chunks(axes, timeline.inputs.lengths()).run(step, inputs, cut, whole);
    for (Map.Entry<String, Tensor> expected : whole.entrySet()) {
      double allowed = Storage.isHalf(expected.getValue().type()) ? 1e-2 : 2e-5;
      if (Chunks.difference(
              Objects.requireNonNull(joined.get(expected.getKey())), expected.getValue())
          > allowed) {
        return expected.getKey();
      }
    }
    return null;
  }

  /** Returns the sample with seeded sequences in place of its inputs that have a time axis. */
  private Map<String, Tensor> sequence(
      Map<String, Integer> axes,
      Map<String, Tensor> sample,
      int[] cut,
      boolean wholeChunks,
      double least) {
    Map<String, Tensor> inputs = new TreeMap<>(sample);
    Random random = new Random(1);
    int steps = Integer.MAX_VALUE;
    for (Map.Entry<String, Integer> time : new TreeMap<>(axes).entrySet()) {
      Tensor given = Objects.requireNonNull(sample.get(time.getKey()));
      int[] shape = given.shape();
      shape[time.getValue()] =
          IntStream.of(cut).sum() * (wholeChunks ? Math.max(shape[time.getValue()], 1) : 1);
      if (Shapes.size(shape) > model.environment().limits().maxTensorElements()) {
        throw new LimitExceededException(
            "a trial of shape " + Shapes.format(shape) + " is over maxTensorElements");
      }
      steps = Math.min(steps, shape[time.getValue()]);
      inputs.put(time.getKey(), seeded(given.type(), shape, random, least));
    }
    for (String name : timeline.inputs.lengths()) {
      Tensor given = Objects.requireNonNull(sample.get(name));
      // Every second row ends early, so that some chunks have no steps for it.
      long[] lengths = new long[given.size()];
      for (int row = 0; row < lengths.length; row++) {
        lengths[row] = row % 2 == 0 ? steps : steps / 2;
      }
      inputs.put(name, Tensor.wrap(lengths, given.shape()).cast(given.type()));
    }
    return inputs;
  }

  /** Integers may be indices, so they are only 0 and 1. */
  private static Tensor seeded(ElementType type, int[] shape, Random random, double least) {
    int size = Shapes.size(shape);
    return (type.isFloatingPoint()
            ? Tensor.wrap(random.doubles(size, least, 1).toArray(), shape)
            : Tensor.wrap(random.longs(size, 0, 2).toArray(), shape))
        .cast(type);
  }

  private static Map<String, List<Integer>> sizesBeside(
      Map<String, Integer> timeAxes, Map<String, Tensor> inputs) {
    Map<String, List<Integer>> sizes = new HashMap<>();
    inputs.forEach(
        (name, input) -> {
          int[] shape = input.shape();
          int time = timeAxes.getOrDefault(name, -1);
          sizes.put(
              name,
              IntStream.range(0, shape.length)
                  .mapToObj(axis -> axis == time ? -1 : shape[axis])
                  .toList());
        });
    return sizes;
  }
}

package ai.rondo.internal.stream;

import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.axes.OpenAxes;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.Thresholds;
import ai.rondo.internal.axes.Trace;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.LoadedModel;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.stream.TrialInputs.Range;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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

  /** No trial is made longer to pass a threshold that lies later than this step. */
  private static final int LATEST_THRESHOLD = 4096;

  /** A second, short trial has inputs this much larger, for what only peaks set off. */
  private static final double LOUD = 16;

  /** Sets of sizes that have passed are forgotten once there are this many. */
  private static final int MOST_REMEMBERED = 64;

  private final LoadedModel model;
  private final Timeline timeline;
  private final Term doubt;
  private final TrialInputs trials;
  private final long threshold;
  private final Supplier<StreamState> streams;
  private final Set<Map<String, List<Integer>>> passed = ConcurrentHashMap.newKeySet();

  /** The time axis of each input, once a trial has confirmed it. */
  private volatile @Nullable Map<String, Integer> timeAxes;

  /** The streams must not themselves be probed. */
  ChunkProbe(LoadedModel model, Timeline timeline, Supplier<StreamState> streams) {
    this.model = model;
    this.timeline = timeline;
    this.streams = streams;
    trials = new TrialInputs(model, timeline.inputs.lengths());
    doubt = Objects.requireNonNull(timeline.doubt());
    threshold = Thresholds.latest(timeline.axes, timeline.trace);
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
          unchecked(
              Objects.requireNonNull(timeline.doubt()),
              "it found no inputs that Rondo can cut and run"));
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
    Map<String, Tensor> sample = trials.declared(open);
    if (sample != null) {
      check(sample, false);
    }
  }

  /** Tries the sizes of a stream's first inputs, unless they have passed already. */
  void checkFirstStep(Map<String, Tensor> inputs) {
    Map<String, Integer> known = timeAxes;
    Map<String, List<Integer>> sizes = sizesBeside(known == null ? Map.of() : known, inputs);
    if (passed.contains(sizes)) {
      return;
    }
    // The model may take only whole frames of several positions, such as this chunk has.
    String obstacle = check(inputs, false) == null ? null : check(inputs, true);
    if (obstacle != null) {
      StreamPlan.warn(unchecked(doubt, obstacle));
    }
    remember(sizes);
  }

  private static String unchecked(Term doubt, String obstacle) {
    return "Rondo can neither follow time through "
        + doubt.node().label()
        + " nor try the model on a seeded sequence ("
        + obstacle
        + "): compare chunks with the whole sequence before you rely on them";
  }

  /**
   * Throws if trials ran and none passed. Returns what kept them from running, or null if one
   * passed or if no axis is time, as in a model for one frame.
   */
  private @Nullable String check(Map<String, Tensor> sample, boolean wholeChunks) {
    String failure = null;
    String obstacle = null;
    for (Map<String, Integer> axes : candidates(sample)) {
      for (int[] cut : wholeChunks ? List.of(new int[] {1, 2, 1}) : cuts()) {
        String differing;
        try {
          if (timeline.inputs.places().isEmpty() && !isTime(axes, sample, wholeChunks)) {
            break;
          }
          differing = differingOutput(axes, sample, cut, wholeChunks, 1);
        } catch (RondoException cannotTakeThisLength) {
          obstacle = String.valueOf(cannotTakeThisLength.getMessage());
          continue;
        }
        if (differing == null && !wholeChunks) {
          differing = differingWhenLoud(axes, sample);
        }
        if (differing == null) {
          if (timeAxes == null && threshold > LATEST_THRESHOLD) {
            StreamPlan.warn(
                unchecked(
                    doubt,
                    "none that reaches step " + threshold + ", which it may treat differently"));
          }
          remember(sizesBeside(axes, sample));
          timeAxes = axes;
          return null;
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
    return obstacle;
  }

  /** Returns the ways to cut, led by one that goes well past the threshold if that is needed. */
  private List<int[]> cuts() {
    List<int[]> cuts = new ArrayList<>(Arrays.asList(CUTS));
    int missing = 2 * (int) Math.min(threshold, LATEST_THRESHOLD) - IntStream.of(CUTS[0]).sum();
    if (missing > 0 && threshold <= LATEST_THRESHOLD) {
      cuts.add(0, IntStream.concat(IntStream.of(CUTS[0]), IntStream.of(missing)).toArray());
    }
    return cuts;
  }

  private @Nullable String differingWhenLoud(
      Map<String, Integer> axes, Map<String, Tensor> sample) {
    try {
      return differingOutput(axes, sample, CUTS[1], false, LOUD);
    } catch (RondoException cannotTakeTheseValues) {
      return null;
    }
  }

  private void remember(Map<String, List<Integer>> sizes) {
    if (passed.size() >= MOST_REMEMBERED) {
      passed.clear();
    }
    passed.add(sizes);
  }

  /**
   * Returns whether longer inputs give the first carried node more steps, as a larger batch won't.
   */
  private boolean isTime(
      Map<String, Integer> axes, Map<String, Tensor> sample, boolean wholeChunks) {
    Trace.Carry first = timeline.trace.carries().get(0);
    List<String> stepped = List.of(first.term().operand(first.link().operand()).name());
    Set<Integer> lengths = new HashSet<>();
    for (int count = 2; count <= 3; count++) {
      Map<String, Tensor> inputs =
          trials.sequence(axes, sample, new int[] {count}, wholeChunks, Range.POSITIVE);
      model
          .programFor(inputs.keySet(), stepped)
          .run(inputs, RunControl.NO_TIMEOUT, Tensor.class)
          .values()
          .forEach(value -> lengths.add(value.shape()[first.link().from()]));
    }
    return lengths.size() > 1;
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
      Map<String, Integer> axes,
      Map<String, Tensor> sample,
      int[] cut,
      boolean wholeChunks,
      double gain) {
    Map<String, Tensor> inputs =
        trials.sequence(axes, sample, cut, wholeChunks, Range.PLAIN.times(gain));
    Map<String, Tensor> whole = model.main().run(inputs, RunControl.NO_TIMEOUT, Tensor.class);
    if (whole.values().stream()
        .anyMatch(
            output ->
                output.type().isFloatingPoint()
                    && Arrays.stream(output.toDoubleArray()).anyMatch(Double::isNaN))) {
      // NaN would hide every difference, and comes mostly from a root or logarithm of the input.
      inputs = trials.sequence(axes, sample, cut, wholeChunks, Range.POSITIVE.times(gain));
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
      double allowed = gain * (Storage.isHalf(expected.getValue().type()) ? 1e-2 : 2e-5);
      if (Chunks.difference(
              Objects.requireNonNull(joined.get(expected.getKey())), expected.getValue())
          > allowed) {
        return expected.getKey();
      }
    }
    return null;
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

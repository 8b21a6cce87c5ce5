package ai.rondo.internal.stream;

import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.compile.LoadedModel;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the seeded inputs on which chunks are compared with the whole sequence. */
final class TrialInputs {
  /** The range of floating-point values. */
  record Range(double least, double most) {
    static final Range PLAIN = new Range(-1, 1);
    static final Range POSITIVE = new Range(0.1, 1);

    Range times(double factor) {
      return new Range(least * factor, most * factor);
    }
  }

  private final LoadedModel model;
  private final Set<String> lengthInputs;

  TrialInputs(LoadedModel model, Set<String> lengthInputs) {
    this.model = model;
    this.lengthInputs = lengthInputs;
  }

  /**
   * Returns inputs as the model declares them, with this size for each open dimension, or null if
   * the declarations don't suffice.
   */
  @Nullable Map<String, Tensor> declared(int open) {
    Map<String, Tensor> sample = new HashMap<>();
    for (ValueInfo input : model.main().inputs()) {
      List<Dimension> declared = Inputs.declaredShape(input);
      if (declared == null || !(input.type() instanceof ValueType.OfTensor type)) {
        return null;
      }
      int[] shape =
          declared.stream()
              .mapToInt(size -> size.isFixed() ? Shapes.dimension(size.size()) : open)
              .toArray();
      if (Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b)
          > model.environment().limits().maxTensorElements()) {
        return null;
      }
      sample.put(
          input.name(), seeded(type.elementType(), shape, new Random(sample.size()), Range.PLAIN));
    }
    return sample;
  }

  /**
   * Returns the sample with seeded sequences in place of its inputs that have a time axis.
   *
   * @param cut the sizes of the chunks, in steps or, with {@code wholeChunks}, in lengths of the
   *     sample
   */
  Map<String, Tensor> sequence(
      Map<String, Integer> axes,
      Map<String, Tensor> sample,
      int[] cut,
      boolean wholeChunks,
      Range range) {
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
      inputs.put(time.getKey(), seeded(given.type(), shape, random, range));
    }
    for (String name : lengthInputs) {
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
  private static Tensor seeded(ElementType type, int[] shape, Random random, Range range) {
    int size = Shapes.size(shape);
    return (type.isFloatingPoint()
            ? Tensor.wrap(random.doubles(size, range.least(), range.most()).toArray(), shape)
            : Tensor.wrap(random.longs(size, 0, 2).toArray(), shape))
        .cast(type);
  }
}

package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Json;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The layers that shift and scale their input. */
final class Normalizations {
  /** Normalization divides by no less than this. */
  private static final float LEAST_DEVIATION = 1e-7f;

  private Normalizations() {}

  static Signal batch(Call call) {
    int axis = call.axis("axis", call.input());
    Signal x = call.input().leading(0, axis);
    long[] shape = {call.size(x, axis)};
    Wire gamma = optional(call, "scale", "gamma", shape, 1);
    Wire beta = optional(call, "center", "beta", shape, 0);
    Wire mean = call.weight("moving_mean", shape);
    Wire variance = call.weight("moving_variance", shape);
    Map<String, Attribute> attributes = Map.of("epsilon", epsilon(call));
    return x.with(x.wire().apply("BatchNormalization", attributes, gamma, beta, mean, variance));
  }

  static Signal layer(Call call) {
    List<Integer> axes = call.axes("axis", call.input());
    if (!axes.equals(axes.stream().sorted().toList())) {
      throw call.settings.refusal("axis");
    }
    Signal x = call.input().trailing(axes);
    long[] shape = axes.stream().mapToLong(axis -> call.size(x, axis)).toArray();
    Wire gamma = optional(call, "scale", "gamma", shape, 1);
    Wire beta = optional(call, "center", "beta", shape, 0);
    Map<String, Attribute> attributes =
        Map.of("epsilon", epsilon(call), "axis", Attribute.of(-axes.size()));
    return x.with(x.wire().apply("LayerNormalization", attributes, gamma, beta));
  }

  private static Attribute epsilon(Call call) {
    return Attribute.of(call.settings.number("epsilon", 1e-3f));
  }

  /** Returns the next weight or, if its setting is off, one that changes nothing. */
  private static Wire optional(Call call, String setting, String name, long[] shape, int neutral) {
    // A node computes the neutral value, since training would take a stored one for a weight.
    return call.settings.flag(setting, true)
        ? call.weight(name, shape)
        : call.network.filled(call.network.graph().ints(shape), neutral, ElementType.FLOAT);
  }

  /** Normalization, whose statistics are either settings or weights from {@code adapt}. */
  static Signal adapted(Call call) {
    boolean overAll = Json.wholes(call.settings.get("axis")).isEmpty();
    List<Integer> axes =
        overAll ? List.of() : call.axes("axis", call.input()).stream().sorted().toList();
    Signal x = call.input().trailing(axes);
    long[] shape = axes.stream().mapToLong(axis -> call.size(x, axis)).toArray();
    boolean given = call.settings.has("mean");
    Tensor mean = given ? numbers(call, "mean", shape) : call.weights.next("mean", shape);
    Tensor variance =
        given ? numbers(call, "variance", shape) : call.weights.next("variance", shape);
    if (!given) {
      call.weights.skip("count");
    }
    double[] deviations = variance.toDoubleArray();
    Arrays.setAll(deviations, i -> Math.max(Math.sqrt(deviations[i]), LEAST_DEVIATION));
    Wire shift = fixed(call, "mean", mean);
    Wire scale = fixed(call, "deviation", Tensor.of(deviations, variance.shape()));
    return x.with(
        call.settings.flag("invert", false)
            ? x.wire().mul(scale).add(shift)
            : x.wire().sub(shift).div(scale));
  }

  static Signal rescaling(Call call) {
    Signal x = call.input().trailing(List.of(call.axis(-1, call.input().rank())));
    long[] shape = x.dim(x.last()).isOpen() ? new long[0] : new long[] {call.size(x, x.last())};
    Wire scaled = x.wire().mul(fixed(call, "scale", numbers(call, "scale", shape)));
    return x.with(scaled.add(fixed(call, "offset", numbers(call, "offset", shape))));
  }

  /** Reads a setting that has one number, or one for each element of a shape. */
  private static Tensor numbers(Call call, String key, long[] shape) {
    double[] values = Json.numbers(call.settings.get(key));
    int[] sizes =
        values.length == 1
            ? new int[0]
            : LongStream.of(shape).mapToInt(Shapes::dimension).toArray();
    if (values.length != Shapes.size(sizes)) {
      throw call.settings.refusal(key);
    }
    return Tensor.of(values, sizes);
  }

  /** Adds values that describe the data. They are stored as double, so no trainer changes them. */
  private static Wire fixed(Call call, String name, Tensor values) {
    Wire stored =
        call.network
            .graph()
            .constant(call.settings.name() + "." + name, values.cast(ElementType.DOUBLE));
    return call.network.cast(stored, ElementType.FLOAT);
  }
}

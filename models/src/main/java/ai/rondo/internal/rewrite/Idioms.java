package ai.rondo.internal.rewrite;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** Operations that ONNX spells differently from one opset to the next, from opset 9 on. */
public final class Idioms {
  private final GraphBuilder builder;

  /** Adds its nodes to this builder, in the builder's opset. */
  public Idioms(GraphBuilder builder) {
    this.builder = builder;
  }

  /** Takes {@code [from, to)} of one axis, or as much of that as there is. */
  public Wire slice(Wire value, int axis, long from, long to) {
    if (builder.opset() < 10) {
      return value.apply(
          "Slice",
          Map.of(
              "starts",
              Attribute.ints(from),
              "ends",
              Attribute.ints(to),
              "axes",
              Attribute.ints(axis)));
    }
    return value.apply("Slice", builder.ints(from), builder.ints(to), builder.ints(axis));
  }

  /** Takes one index of the first axis, and drops that axis. */
  public Wire select(Wire value, int index) {
    return value.apply("Gather", scalar(index, ElementType.INT64));
  }

  /** Joins values along an axis. */
  public Wire concat(int axis, List<Wire> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : builder.op("Concat", Map.of("axis", Attribute.of(axis)), 1, parts).get(0);
  }

  /** Returns the size of one axis, as a list of one. */
  public Wire dimension(Wire value, int axis) {
    return slice(value.apply("Shape"), 0, axis, axis + 1L);
  }

  /** Returns the int64 positions 0, 1, … along the first axis of a value. */
  public Wire positions(Wire value) {
    Wire count = dimension(value, 0);
    if (builder.opset() < 11) {
      return filled(count, 1, ElementType.FLOAT).apply("NonZero").squeeze(0);
    }
    return builder.op(
        "Range", scalar(0, ElementType.INT64), count.squeeze(0), scalar(1, ElementType.INT64));
  }

  /** Returns a tensor of the given shape that holds one value throughout. */
  public Wire filled(Wire shape, double value, ElementType type) {
    return shape.apply(
        "ConstantOfShape",
        Map.of("value", Attribute.of(Tensor.of(new double[] {value}, 1).cast(type))));
  }

  /** Returns a constant with no axes. */
  public Wire scalar(double value, ElementType type) {
    return builder.constant("scalar", Tensor.of(new double[] {value}).cast(type));
  }

  /** Converts to another element type. */
  public Wire cast(Wire value, ElementType type) {
    return value.apply("Cast", Map.of("to", Attribute.of(type.onnxCode())));
  }

  /** Applies a reduction other than ReduceSum, and keeps the reduced axes. */
  public Wire reduce(String operator, Wire value, long... axes) {
    return builder.opset() < 18
        ? value.apply(operator, Map.of("axes", Attribute.ints(axes)))
        : value.apply(operator, builder.ints(axes));
  }
}

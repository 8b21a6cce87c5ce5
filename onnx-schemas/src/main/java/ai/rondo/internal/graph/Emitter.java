package ai.rondo.internal.graph;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;

/**
 * Adds operations that ONNX spells differently from one opset to the next, in the spelling of the
 * graph's opset. Where that lacks an operator, the same one is taken from the domain {@code
 * ai.rondo}.
 */
public class Emitter {
  private final GraphBuilder builder;

  /** Adds its nodes to this builder, in the builder's opset. */
  public Emitter(GraphBuilder builder) {
    this.builder = builder;
  }

  public final GraphBuilder graph() {
    return builder;
  }

  public final int opset() {
    return builder.opset();
  }

  /** Takes {@code [from, to)} of one axis, or as much of that as there is. */
  public final Wire slice(Wire value, int axis, long from, long to) {
    if (builder.opset() < 10) {
      Attribute starts = Attribute.ints(from);
      Attribute ends = Attribute.ints(to);
      return value.apply(
          "Slice", Map.of("starts", starts, "ends", ends, "axes", Attribute.ints(axis)));
    }
    return value.apply("Slice", builder.ints(from), builder.ints(to), builder.ints(axis));
  }

  /** Takes one index of the first axis, and drops that axis. */
  public final Wire select(Wire value, int index) {
    return value.apply("Gather", scalar(index, ElementType.INT64));
  }

  /** Joins values along an axis. */
  public final Wire concat(long axis, List<Wire> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : builder.op("Concat", Map.of("axis", Attribute.of(axis)), 1, parts).get(0);
  }

  public final Wire concat(long axis, Wire... parts) {
    return concat(axis, List.of(parts));
  }

  /** Returns the size of one axis, as a list of one. */
  public final Wire dimension(Wire value, int axis) {
    return slice(value.apply("Shape"), 0, axis, axis + 1L);
  }

  /** Returns the int64 positions 0, 1, … along the first axis of a value. */
  public final Wire indices(Wire value) {
    Wire count = dimension(value, 0);
    if (builder.opset() < 11) {
      return filled(count, 1, ElementType.FLOAT).apply("NonZero").squeeze(0);
    }
    return builder.op(
        "Range", scalar(0, ElementType.INT64), count.squeeze(0), scalar(1, ElementType.INT64));
  }

  /** Returns a tensor of the given shape that holds one value throughout. */
  public final Wire filled(Wire shape, double value, ElementType type) {
    return shape.apply(
        "ConstantOfShape",
        Map.of("value", Attribute.of(Tensor.of(new double[] {value}, 1).cast(type))));
  }

  /** Returns a constant with no axes. */
  public final Wire scalar(double value, ElementType type) {
    return builder.constant("scalar", Tensor.of(new double[] {value}).cast(type));
  }

  /** Converts to another element type. */
  public final Wire cast(Wire value, ElementType type) {
    return value.apply("Cast", Map.of("to", Attribute.of(type.onnxCode())));
  }

  /** Applies a reduction, and keeps the reduced axes. */
  public final Wire reduce(String operator, Wire value, long... axes) {
    return opset() < (operator.equals("ReduceSum") ? 13 : 18)
        ? value.apply(operator, Map.of("axes", Attribute.ints(axes)))
        : value.apply(operator, builder.ints(axes));
  }

  /** Returns a scalar of another value's element type. */
  public final Wire scalar(double value, Wire like) {
    return castLike(builder.constant("scalar", Tensor.of(new double[] {value})), like);
  }

  public final Wire castLike(Wire x, Wire like) {
    return x.apply(since(15, "CastLike"), like);
  }

  public final Wire equal(Wire a, Wire b) {
    return a.apply(since(11, "Equal"), b);
  }

  public final Wire where(Wire condition, Wire then, Wire otherwise) {
    return condition.apply(since(9, "Where"), then, otherwise);
  }

  public final Wire shape(Wire x) {
    return x.apply("Shape");
  }

  public final Wire expand(Wire x, Wire shape) {
    return x.apply(since(8, "Expand"), shape);
  }

  /** Reshapes, taking a 0 in the shape as a size. */
  public final Wire reshape(Wire x, Wire shape) {
    return x.apply(since(14, "Reshape"), Map.of("allowzero", Attribute.of(1)), shape);
  }

  /** Sums along one axis, and keeps it. */
  public final Wire sumAlong(Wire x, long axis) {
    return reduce("ReduceSum", x, axis);
  }

  /** Returns an operator that came with this opset, or its stand-in before that. */
  public final String since(int firstOpset, String operator) {
    return opset() >= firstOpset ? operator : Domains.own(operator);
  }
}

package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Map;

/**
 * Adds the nodes that gradients are made of, in the spelling of the graph's opset. Where that opset
 * lacks an operator, the same one is taken from the domain {@code ai.rondo}.
 */
public class Emitter {
  private final GraphBuilder graph;

  public Emitter(GraphBuilder graph) {
    this.graph = graph;
  }

  final GraphBuilder graph() {
    return graph;
  }

  final int opset() {
    return graph.opset();
  }

  /** Returns a tensor of one value, with another's type and shape. */
  public final Wire fill(long value, Wire like) {
    return like.apply("ai.rondo::FillLike", Map.of("value", Attribute.of(value)));
  }

  /** Returns a scalar of another value's element type. */
  final Wire scalar(double value, Wire like) {
    return castLike(graph.constant("scalar", Tensor.of(new double[] {value})), like);
  }

  final Wire scale(Wire x, double factor) {
    return x.mul(scalar(factor, x));
  }

  final Wire shift(Wire x, double amount) {
    return x.add(scalar(amount, x));
  }

  final Wire oneMinus(Wire x) {
    return scalar(1, x).sub(x);
  }

  final Wire neg(Wire x) {
    return x.apply("Neg");
  }

  final Wire castLike(Wire x, Wire like) {
    return x.apply(since(15, "CastLike"), like);
  }

  final Wire cast(Wire x, ElementType type) {
    return x.apply("Cast", Map.of("to", Attribute.of(type.onnxCode())));
  }

  final Wire equal(Wire a, Wire b) {
    return a.apply(since(11, "Equal"), b);
  }

  final Wire isZero(Wire x) {
    return equal(x, scalar(0, x));
  }

  final Wire above(Wire x, double bound) {
    return x.apply("Greater", scalar(bound, x));
  }

  final Wire between(Wire x, double low, double high) {
    return above(x, low).apply("And", x.apply("Less", scalar(high, x)));
  }

  final Wire where(Wire condition, Wire then, Wire otherwise) {
    return condition.apply(since(9, "Where"), then, otherwise);
  }

  /** Returns x where a condition holds and 0 elsewhere, even if x isn't finite there. */
  final Wire onlyWhere(Wire condition, Wire x) {
    return where(condition, x, scalar(0, x));
  }

  /** Returns 0 where a condition holds and x elsewhere. */
  final Wire exceptWhere(Wire condition, Wire x) {
    return where(condition, scalar(0, x), x);
  }

  /** Returns dy · sign(x). */
  final Wire timesSign(Wire dy, Wire x) {
    return where(above(x, 0), dy, exceptWhere(isZero(x), neg(dy)));
  }

  final Wire shape(Wire x) {
    return x.apply("Shape");
  }

  final Wire expand(Wire x, Wire shape) {
    return x.apply(since(8, "Expand"), shape);
  }

  /** Reshapes, taking a 0 in the shape as a size. */
  final Wire reshape(Wire x, Wire shape) {
    return x.apply(since(14, "Reshape"), Map.of("allowzero", Attribute.of(1)), shape);
  }

  final Wire concat(long axis, Wire... parts) {
    return graph.op("Concat", Map.of("axis", Attribute.of(axis)), parts);
  }

  /** Sums over the axes along which a tensor of this shape was broadcast. */
  final Wire sumTo(Wire x, Wire shape) {
    return x.apply("ai.rondo::SumTo", shape);
  }

  final Wire sumLike(Wire x, Wire like) {
    return sumTo(x, shape(like));
  }

  /** Sums along one axis, and keeps it. */
  final Wire sumAlong(Wire x, long axis) {
    return opset() < 13
        ? x.apply("ReduceSum", Map.of("axes", Attribute.ints(axis)))
        : x.apply("ReduceSum", graph.ints(axis));
  }

  /** Returns the size of {@code part} over that of {@code whole}, in the type of {@code whole}. */
  final Wire fraction(Wire part, Wire whole) {
    Wire size = cast(whole.apply("Size"), ElementType.DOUBLE);
    return castLike(cast(part.apply("Size"), ElementType.DOUBLE).div(size), whole);
  }

  /** Numbers the elements of a tensor or a sequence, from 1. */
  final Wire positions(Wire x) {
    return x.apply("ai.rondo::Positions");
  }

  /** Adds each element of dy to the element of a zero {@code source} that its position names. */
  final Wire scatterAdd(Wire dy, Wire positions, Wire source) {
    return dy.apply("ai.rondo::ScatterAdd", positions, source);
  }

  final String since(int firstOpset, String operator) {
    return opset() >= firstOpset ? operator : "ai.rondo::" + operator;
  }
}

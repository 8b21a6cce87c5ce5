package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.ElementType;
import java.util.Map;

/** Adds the small expressions that gradients are made of. */
public class GradientEmitter extends Emitter {
  public GradientEmitter(GraphBuilder graph) {
    super(graph);
  }

  /** Returns a tensor of one value, with another's type and shape. */
  public final Wire fill(long value, Wire like) {
    return like.apply(Domains.own("FillLike"), Map.of("value", Attribute.of(value)));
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

  final Wire isZero(Wire x) {
    return equal(x, scalar(0, x));
  }

  final Wire above(Wire x, double bound) {
    return x.apply("Greater", scalar(bound, x));
  }

  final Wire between(Wire x, double low, double high) {
    return above(x, low).apply("And", x.apply("Less", scalar(high, x)));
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

  /** Sums over the axes along which a tensor of this shape was broadcast. */
  final Wire sumTo(Wire x, Wire shape) {
    return x.apply(Domains.own("SumTo"), shape);
  }

  final Wire sumLike(Wire x, Wire like) {
    return sumTo(x, shape(like));
  }

  /** Returns the size of {@code part} over that of {@code whole}, in the type of {@code whole}. */
  final Wire fraction(Wire part, Wire whole) {
    Wire size = cast(whole.apply("Size"), ElementType.DOUBLE);
    return castLike(cast(part.apply("Size"), ElementType.DOUBLE).div(size), whole);
  }

  /** Numbers the elements of a tensor or a sequence, from 1. */
  final Wire positions(Wire x) {
    return x.apply(Domains.own("Positions"));
  }

  /** Numbers a tensor's slices along an axis, from 1. */
  final Wire positions(Wire x, long axis) {
    return x.apply(Domains.own("Positions"), Map.of("axis", Attribute.of(axis)));
  }

  /** Adds each element of dy to the element of a zero {@code source} that its position names. */
  final Wire scatterAdd(Wire dy, Wire positions, Wire source) {
    return dy.apply(Domains.own("ScatterAdd"), positions, source);
  }
}

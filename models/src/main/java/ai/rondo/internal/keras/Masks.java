package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.Map;

/** The arithmetic of masks. */
final class Masks {
  /** Keras gives minus this to a score that a softmax is to pass over. */
  private static final float HIDING_PENALTY = 1e9f;

  private Masks() {}

  static Signal notEqual(Call call, Signal x, double value) {
    Wire equal = x.wire().apply("Equal", call.network.scalar(value, x.type()));
    return x.with(equal.apply("Not"), ElementType.BOOL);
  }

  /** Reduces the last axis, and is true where any element is. */
  static Signal any(Call call, Signal x) {
    return reduce(call, "ReduceMax", x);
  }

  static Signal all(Call call, Signal x) {
    return reduce(call, "ReduceMin", x);
  }

  private static Signal reduce(Call call, String operator, Signal x) {
    if (x.rank() < 2) {
      throw call.settings.unsupported("its input has no axis besides the batch");
    }
    Signal numbers = call.floats(call.network.cast(x, ElementType.BOOL));
    return call.network.cast(
        numbers.reduced(call.network, operator, List.of(x.last()), false), ElementType.BOOL);
  }

  /** Joins masks by an operator such as "And". Most often they are all the same one. */
  static Signal join(Call call, String operator, List<Signal> masks) {
    return masks.stream()
        .distinct()
        .reduce((a, b) -> Merges.binary(call, operator, a, b))
        .orElseThrow();
  }

  /** Returns true throughout, in the shape of a value. */
  static Signal full(Call call, Signal like, boolean value) {
    Wire shape = call.network.shape(like.wire());
    return like.with(call.network.filled(shape, value ? 1 : 0, ElementType.BOOL), ElementType.BOOL);
  }

  /** Returns a value with a number in place of the elements that a mask hides. */
  static Signal fill(Call call, Signal x, Signal mask, double number) {
    return x.with(mask.over(x).apply("Where", x.wire(), call.network.number(number)));
  }

  /**
   * Returns the softmax of the scores that all of some masks keep. It uses the masks as numbers,
   * since arithmetic is several times quicker than Where.
   *
   * @param zeroed whether the scores count for nothing where all are hidden, and not equally
   */
  static Signal softmax(Call call, Signal scores, int axis, List<Signal> masks, boolean zeroed) {
    Map<String, Attribute> along = Map.of("axis", Attribute.of(scores.position(axis)));
    if (masks.isEmpty()) {
      return scores.with(scores.wire().apply("Softmax", along));
    }
    Wire kept = join(call, "Mul", masks.stream().map(call::floats).toList()).over(scores);
    Wire penalty = kept.sub(call.network.number(1)).mul(call.network.number(HIDING_PENALTY));
    Wire y = scores.wire().mul(kept).add(penalty).apply("Softmax", along);
    return scores.with(zeroed ? y.mul(kept) : y);
  }
}

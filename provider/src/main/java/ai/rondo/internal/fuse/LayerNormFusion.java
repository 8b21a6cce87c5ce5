package ai.rondo.internal.fuse;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds d / √(mean(d²) + ε) · scale + shift, with d = x − mean(x) over the last axes, which is how
 * opsets before 17 spell {@code LayerNormalization}. The scale and the shift join one at a time.
 */
final class LayerNormFusion {
  private static final String OPERATOR = "LayerNormalization";

  private LayerNormFusion() {}

  static @Nullable Node standardization(Node div, Wiring wiring) {
    String centered = div.input(0);
    Node sub = wiring.producer(centered, "Sub");
    Node sqrt = wiring.soleProducer(div.input(1), "Sqrt");
    Node add = sqrt == null ? null : wiring.soleProducer(sqrt.input(0), "Add");
    Node variance = add == null ? null : wiring.soleProducer(add.input(0), "ReduceMean");
    Node square = variance == null ? null : wiring.soleProducer(variance.input(0), "Pow");
    Node mean = sub == null ? null : wiring.soleProducer(sub.input(1), "ReduceMean");
    if (sub == null || add == null || variance == null || square == null || mean == null) {
      return null;
    }
    int axes = lastAxes(mean, wiring);
    float epsilon = wiring.scalar(add.input(1), 1);
    boolean matches =
        axes > 0
            && lastAxes(variance, wiring) == axes
            && epsilon > 0
            && mean.input(0).equals(sub.input(0))
            && square.input(0).equals(centered)
            && wiring.reads(centered) == 2
            && wiring.scalar(square.input(1), 1) == 2;
    if (!matches) {
      return null;
    }
    String one = wiring.addConstant("one", Tensor.of(new float[] {1}));
    return Node.of(OPERATOR, List.of(sub.input(0), one), div.outputs())
        .withName(div.name())
        .withAttribute("axis", Attribute.of(-axes))
        .withAttribute("epsilon", Attribute.of(epsilon));
  }

  static @Nullable Node withScale(Node mul, Wiring wiring) {
    for (int side = 0; side < 2; side++) {
      Node norm = unshifted(mul.input(side), mul.input(1 - side), wiring);
      if (norm != null && wiring.scalar(norm.input(1), 0) == 1) {
        return norm.withInputs(List.of(norm.input(0), mul.input(1 - side)))
            .withOutputs(mul.outputs());
      }
    }
    return null;
  }

  static @Nullable Node withShift(Node add, Wiring wiring) {
    for (int side = 0; side < 2; side++) {
      Node norm = unshifted(add.input(side), add.input(1 - side), wiring);
      if (norm != null) {
        return norm.withInputs(List.of(norm.input(0), norm.input(1), add.input(1 - side)))
            .withOutputs(add.outputs());
      }
    }
    return null;
  }

  /**
   * Returns the normalisation that makes a value, if it has no shift and the parameter lies along
   * its axes.
   */
  private static @Nullable Node unshifted(String value, String parameter, Wiring wiring) {
    Node norm = wiring.soleProducer(value, OPERATOR);
    Tensor constant = wiring.floats(parameter);
    boolean fits =
        norm != null
            && constant != null
            && norm.outputs().size() == 1
            && norm.input(2).isEmpty()
            && constant.shape().length <= -Wiring.integer(norm, "axis", -1);
    return fits ? norm : null;
  }

  /** Returns n if a mean runs over the axes −n to −1 and keeps them, and otherwise 0. */
  private static int lastAxes(Node mean, Wiring wiring) {
    Tensor input = wiring.constant(mean.input(1));
    long[] axes =
        input != null && input.type() == ElementType.INT64 ? input.toLongArray() : new long[0];
    if (mean.attributes().get("axes") instanceof Attribute.Ints attribute) {
      axes = attribute.values().stream().mapToLong(Long::longValue).toArray();
    }
    Arrays.sort(axes);
    for (int i = 0; i < axes.length; i++) {
      if (axes[i] != i - axes.length) {
        return 0;
      }
    }
    return Wiring.integer(mean, "keepdims", 1) == 1 ? axes.length : 0;
  }
}

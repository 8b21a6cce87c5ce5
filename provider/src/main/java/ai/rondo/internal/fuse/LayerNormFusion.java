package ai.rondo.internal.fuse;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Nodes;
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

  static @Nullable Node standardization(Node div, Neighbours neighbours) {
    String centered = div.input(0);
    Node sub = neighbours.producer(centered, "Sub");
    Node sqrt = neighbours.soleProducer(div.input(1), "Sqrt");
    Node add = sqrt == null ? null : neighbours.soleProducer(sqrt.input(0), "Add");
    Node variance = add == null ? null : neighbours.soleProducer(add.input(0), "ReduceMean");
    Node square = variance == null ? null : neighbours.soleProducer(variance.input(0), "Pow");
    Node mean = sub == null ? null : neighbours.soleProducer(sub.input(1), "ReduceMean");
    if (sub == null || add == null || variance == null || square == null || mean == null) {
      return null;
    }
    int axes = lastAxes(mean, neighbours);
    float epsilon = neighbours.scalar(add.input(1), 1);
    boolean matches =
        axes > 0
            && lastAxes(variance, neighbours) == axes
            && epsilon > 0
            && mean.input(0).equals(sub.input(0))
            && square.input(0).equals(centered)
            && neighbours.reads(centered) == 2
            && neighbours.scalar(square.input(1), 1) == 2;
    if (!matches) {
      return null;
    }
    String one = neighbours.addConstant("one", Tensor.of(new float[] {1}));
    return Node.of(OPERATOR, List.of(sub.input(0), one), div.outputs())
        .withName(div.name())
        .withAttribute("axis", Attribute.of(-axes))
        .withAttribute("epsilon", Attribute.of(epsilon));
  }

  static @Nullable Node withScale(Node mul, Neighbours neighbours) {
    for (int side = 0; side < 2; side++) {
      Node norm = unshifted(mul.input(side), mul.input(1 - side), neighbours);
      if (norm != null && neighbours.scalar(norm.input(1), 0) == 1) {
        return norm.withInputs(List.of(norm.input(0), mul.input(1 - side)))
            .withOutputs(mul.outputs());
      }
    }
    return null;
  }

  static @Nullable Node withShift(Node add, Neighbours neighbours) {
    for (int side = 0; side < 2; side++) {
      Node norm = unshifted(add.input(side), add.input(1 - side), neighbours);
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
  private static @Nullable Node unshifted(String value, String parameter, Neighbours neighbours) {
    Node norm = neighbours.soleProducer(value, OPERATOR);
    Tensor constant = neighbours.floats(parameter);
    boolean fits =
        norm != null
            && constant != null
            && norm.outputs().size() == 1
            && norm.input(2).isEmpty()
            && constant.shape().length <= -Nodes.integer(norm, "axis", -1);
    return fits ? norm : null;
  }

  /** Returns n if a mean runs over the axes −n to −1 and keeps them, and otherwise 0. */
  private static int lastAxes(Node mean, Neighbours neighbours) {
    Tensor input = neighbours.constant(mean.input(1));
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
    return Nodes.integer(mean, "keepdims", 1) == 1 ? axes.length : 0;
  }
}

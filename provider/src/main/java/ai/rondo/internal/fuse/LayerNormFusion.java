package ai.rondo.internal.fuse;

import static ai.rondo.internal.graph.Pattern.any;
import static ai.rondo.internal.graph.Pattern.commutative;
import static ai.rondo.internal.graph.Pattern.floats;
import static ai.rondo.internal.graph.Pattern.op;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Match;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.graph.Pattern;
import ai.rondo.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds d / √(mean(d²) + ε) · scale + shift, with d = x − mean(x) over the last axes, which is how
 * opsets before 17 spell {@code LayerNormalization}. The scale and the shift join one at a time.
 */
final class LayerNormFusion {
  private static final Pattern X = any();
  private static final Pattern EXPONENT = floats();
  private static final Pattern EPSILON = floats();
  private static final Pattern MEAN = op("ReduceMean", X);
  private static final Pattern CENTERED = op("Sub", X, MEAN);
  private static final Pattern VARIANCE = op("ReduceMean", op("Pow", CENTERED, EXPONENT));
  private static final Pattern STANDARDIZED =
      op("Div", CENTERED, op("Sqrt", commutative("Add", VARIANCE, EPSILON)));

  private static final Pattern SCALE = any();
  private static final Pattern PARAMETER = floats();
  private static final Pattern NORM = op("LayerNormalization", X, SCALE);
  private static final Pattern SCALED = commutative("Mul", NORM, PARAMETER);
  private static final Pattern SHIFTED = commutative("Add", NORM, PARAMETER);

  private LayerNormFusion() {}

  static @Nullable Node standardization(Node div, Patch patch) {
    for (Match match : STANDARDIZED.fusible(div, patch.index())) {
      int axes = lastAxes(match.node(MEAN), patch.index());
      float epsilon = match.scalar(EPSILON, 1);
      if (axes > 0
          && lastAxes(match.node(VARIANCE), patch.index()) == axes
          && epsilon > 0
          && match.scalar(EXPONENT, 1) == 2) {
        String one = patch.constant("one", Tensor.of(new float[] {1}));
        return Node.of("LayerNormalization", List.of(match.value(X), one), div.outputs())
            .withName(div.name())
            .withAttribute("axis", Attribute.of(-axes))
            .withAttribute("epsilon", Attribute.of(epsilon));
      }
    }
    return null;
  }

  static @Nullable Node withScale(Node mul, GraphIndex index) {
    for (Match match : SCALED.fusible(mul, index)) {
      if (takesParameter(match) && match.scalar(SCALE, 0) == 1) {
        List<String> inputs = List.of(match.value(X), match.value(PARAMETER));
        return match.node(NORM).withInputs(inputs).withOutputs(mul.outputs());
      }
    }
    return null;
  }

  static @Nullable Node withShift(Node add, GraphIndex index) {
    for (Match match : SHIFTED.fusible(add, index)) {
      if (takesParameter(match)) {
        List<String> inputs = List.of(match.value(X), match.value(SCALE), match.value(PARAMETER));
        return match.node(NORM).withInputs(inputs).withOutputs(add.outputs());
      }
    }
    return null;
  }

  /** Returns whether the normalisation has no shift yet, and the parameter lies along its axes. */
  private static boolean takesParameter(Match match) {
    Node norm = match.node(NORM);
    return norm.outputs().size() == 1
        && norm.input(2).isEmpty()
        && match.constant(PARAMETER).shape().length <= -Nodes.integer(norm, "axis", -1);
  }

  /** Returns n if a mean runs over the axes −n to −1 and keeps them, and otherwise 0. */
  private static int lastAxes(Node mean, GraphIndex index) {
    List<Long> axes = index.integers(mean, "axes", 1);
    if (axes == null || Nodes.integer(mean, "keepdims", 1) != 1) {
      return 0;
    }
    for (long axis = -axes.size(); axis < 0; axis++) {
      if (!axes.contains(axis)) {
        return 0;
      }
    }
    return axes.size();
  }
}

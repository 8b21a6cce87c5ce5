package ai.rondo.internal.fuse;

import static ai.rondo.internal.graph.Pattern.any;
import static ai.rondo.internal.graph.Pattern.commutative;
import static ai.rondo.internal.graph.Pattern.either;
import static ai.rondo.internal.graph.Pattern.floats;
import static ai.rondo.internal.graph.Pattern.op;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Match;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Pattern;
import ai.rondo.internal.operator.FusedAttributes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Moves an activation into the convolution or product before it, and a bias into a MatMul. */
final class EpilogueFusion {
  private static final int CLIP_HAS_INPUTS = 11;

  private static final Pattern WEIGHTS = floats();
  private static final Pattern BIAS = floats();
  private static final Pattern LOW = any();
  private static final Pattern HIGH = any();
  private static final Pattern MAT_MUL = op("MatMul", any(), WEIGHTS);
  private static final Pattern BIASED = commutative("Add", MAT_MUL, BIAS);
  private static final Pattern LAYER =
      either(
          op("Conv", any(), WEIGHTS),
          op("ConvTranspose", any(), WEIGHTS),
          op("Gemm", any(), WEIGHTS),
          MAT_MUL);

  private EpilogueFusion() {}

  /**
   * Returns whether a node has taken over an activation or a pool, after which only a pool can
   * join.
   */
  static boolean isFinished(Node layer) {
    return layer.attributes().containsKey(FusedAttributes.ACTIVATION)
        || layer.attributes().containsKey(FusedAttributes.POOL);
  }

  /** Returns a layer that nothing but a pool can join, since its activation changes nothing. */
  static Node finished(Node layer) {
    return with(layer, "Clip", Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY);
  }

  private static Node with(Node layer, String activation, float alpha, float beta) {
    return layer
        .withAttribute(FusedAttributes.ACTIVATION, Attribute.of(activation))
        .withAttribute(FusedAttributes.ALPHA, Attribute.of(alpha))
        .withAttribute(FusedAttributes.BETA, Attribute.of(beta));
  }

  static @Nullable Node withBias(Node add, GraphIndex index) {
    for (Match match : BIASED.fusible(add, index)) {
      Node product = match.node(MAT_MUL);
      int[] weights = match.constant(WEIGHTS).shape();
      if (weights.length == 2
          && Arrays.equals(match.constant(BIAS).shape(), new int[] {weights[1]})
          && !isFinished(product)
          && !product.attributes().containsKey(FusedAttributes.BIAS)) {
        return product
            .withAttribute(FusedAttributes.BIAS, Attribute.of(match.constant(BIAS)))
            .withOutputs(add.outputs());
      }
    }
    return null;
  }

  static @Nullable Node withActivation(Node activation, GraphIndex index) {
    String operator = activation.operator();
    for (Match match : op(operator, LAYER, LOW, HIGH).fusible(activation, index)) {
      float alpha = 0;
      float beta = 0;
      switch (operator) {
        case "Relu" -> beta = Float.POSITIVE_INFINITY;
        case "LeakyRelu" -> alpha = Nodes.real(activation, "alpha", 0.01f);
        case "HardSigmoid" -> {
          alpha = Nodes.real(activation, "alpha", 0.2f);
          beta = Nodes.real(activation, "beta", 0.5f);
        }
        case "Clip" -> {
          boolean inputs = index.opset("") >= CLIP_HAS_INPUTS;
          float none = inputs ? Float.POSITIVE_INFINITY : Float.MAX_VALUE;
          alpha = Nodes.real(activation, "min", limit(match, LOW, -none));
          beta = Nodes.real(activation, "max", limit(match, HIGH, none));
        }
        default -> {}
      }
      Node layer = match.node(LAYER);
      if (!isFinished(layer) && !Float.isNaN(alpha) && !Float.isNaN(beta)) {
        return with(layer, operator.equals("Relu") ? "Clip" : operator, alpha, beta)
            .withOutputs(activation.outputs());
      }
    }
    return null;
  }

  /** Returns one of Clip's limits; NaN if it is computed. */
  private static float limit(Match match, Pattern input, float omitted) {
    return match.value(input).isEmpty() ? omitted : match.scalar(input, 0);
  }
}

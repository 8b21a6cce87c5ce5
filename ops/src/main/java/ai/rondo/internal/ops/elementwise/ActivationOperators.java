package ai.rondo.internal.ops.elementwise;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.FusedAttributes;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import java.util.function.DoubleUnaryOperator;

/**
 * The activations that have attributes or a loop of their own, and Clip. The rest are {@link
 * Elementary}.
 */
public final class ActivationOperators {
  /** 2 atanh s = 2s + 2s³/3 + …, to float precision for s up to ⅓. */
  private static final double[] TWICE_ATANH = {
    2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13
  };

  private ActivationOperators() {}

  /**
   * Returns the activation that was fused into a convolution or a product, which applies it while
   * its results are still cached. It gives the same bits as the operator of that name.
   */
  public static Formula fused(Attributes attributes) {
    if (!attributes.has(FusedAttributes.ACTIVATION)) {
      return Formula.NONE;
    }
    String operator = attributes.getString(FusedAttributes.ACTIVATION);
    float alpha = attributes.getFloat(FusedAttributes.ALPHA);
    float beta = attributes.getFloat(FusedAttributes.BETA);
    return switch (operator) {
      case "Clip" -> Formula.of(Op.CLAMP, alpha, beta);
      case "LeakyRelu" -> Formula.of(Op.LEAK, alpha, 0);
      case "HardSigmoid" -> hardSigmoid(alpha, beta);
      case "HardSwish" -> Formula.of(Op.HARD_SWISH);
      case "Sigmoid" -> Formula.of(Op.SIGMOID);
      case "Tanh" -> Formula.of(Op.TANH);
      default -> throw new IllegalArgumentException(operator + " cannot be fused");
    };
  }

  public static Operator hardSigmoid(NodeDefinition node) {
    return Sweep.operator(
        node, hardSigmoid(node.attributes().getFloat("alpha"), node.attributes().getFloat("beta")));
  }

  private static Formula hardSigmoid(float alpha, float beta) {
    return Formula.of(Op.AFFINE, alpha, beta).then(Op.CLAMP, 0, 1);
  }

  public static Operator thresholdedRelu(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    Mapping exact = Mapping.inDouble(x -> Curve.THRESHOLDED_RELU.value(x, alpha));
    Mapping mapping =
        (x, y, first, end) -> {
          if (x instanceof float[] in && y instanceof float[] out) {
            for (int i = first; i < end; i++) {
              int kept = in[i] <= alpha ? 0 : -1;
              out[i] = Float.intBitsToFloat(Float.floatToRawIntBits(in[i]) & kept);
            }
          } else {
            exact.apply(x, y, first, end);
          }
        };
    return mapping;
  }

  public static Operator leakyRelu(NodeDefinition node) {
    return Sweep.operator(node, Formula.of(Op.LEAK, node.attributes().getFloat("alpha"), 0));
  }

  public static Operator elu(NodeDefinition node) {
    return scaledElu(node, node.attributes().getFloat("alpha"), 1);
  }

  public static Operator selu(NodeDefinition node) {
    return scaledElu(
        node, node.attributes().getFloat("alpha"), node.attributes().getFloat("gamma"));
  }

  /** On floats, takes eˣ − 1 as 2t / (1 − t) with t = tanh(x / 2), which is accurate near 0. */
  private static Operator scaledElu(NodeDefinition node, float alpha, float gamma) {
    Formula t = Formula.of(Op.AFFINE, 0.5, 0).then(Op.TANH).then(Op.CLAMP, -1, 0);
    Formula below = t.then(Op.AFFINE, -1, 1);
    Formula ratio = below.line(Op.DIVIDE, 0, 0, t.result(), below.result());
    Formula positive = positivePart(ratio);
    Formula sum = positive.line(Op.ADD_SCALED, 2 * alpha, 0, ratio.result(), positive.result());
    return Mapping.inDouble(x -> gamma * Curve.ELU.value(x, alpha))
        .unlessFloats(node, gamma == 1 ? sum : sum.then(Op.AFFINE, gamma, 0));
  }

  /** Adds a line for max(x, 0). */
  private static Formula positivePart(Formula formula) {
    return formula.line(Op.CLAMP, 0, Double.POSITIVE_INFINITY, Formula.X, Formula.X);
  }

  /**
   * On floats, takes ln(1 + e) as 2 atanh(e / (2 + e)) with e = exp(−|x|), which is accurate near
   * 0.
   */
  public static Operator softplus(NodeDefinition node) {
    Formula logarithm =
        overTwoMore(Formula.of(Op.ABS).then(Op.AFFINE, -1, 0).then(Op.EXP))
            .thenOddPolynomial(TWICE_ATANH);
    return Mapping.inDouble(x -> Curve.SOFTPLUS.value(x, 0))
        .unlessFloats(node, positivePart(logarithm).with(Op.ADD, logarithm.result()));
  }

  /** Takes a formula's result r to r / (r + 2). */
  private static Formula overTwoMore(Formula formula) {
    Formula below = formula.then(Op.AFFINE, 1, 2);
    return below.line(Op.DIVIDE, 0, 0, formula.result(), below.result());
  }

  public static Operator celu(NodeDefinition node) {
    double alpha = node.attributes().getFloat("alpha");
    if (alpha == 0) {
      throw new InvalidModelException("alpha is 0, expected a number to divide by");
    }
    return alpha == 1
        ? scaledElu(node, 1, 1)
        : Mapping.inDouble(x -> x > 0 ? x : alpha * Math.expm1(x / alpha));
  }

  /** x · tanh(softplus x), where the tanh is n / (n + 2) with n = eˣ · (eˣ + 2). */
  public static Operator mish(NodeDefinition node) {
    // From 20 on the tanh is 1, even in double.
    Formula grown = Formula.of(Op.CLAMP, Double.NEGATIVE_INFINITY, 20).then(Op.EXP);
    Formula n = grown.then(Op.AFFINE, 1, 2).with(Op.MULTIPLY, grown.result());
    return Sweep.operator(node, overTwoMore(n).with(Op.MULTIPLY, Formula.X));
  }

  public static Operator shrink(NodeDefinition node) {
    double bias = node.attributes().getFloat("bias");
    double lambda = node.attributes().getFloat("lambd");
    DoubleUnaryOperator shrink = x -> Math.abs(x) <= lambda ? 0 : x < -lambda ? x + bias : x - bias;
    // With no bias an integer stays itself, even one that a double cannot hold.
    return Mapping.orIntegers(
        Mapping.inDouble(shrink),
        x ->
            bias == 0 && Math.abs((double) x) > lambda
                ? x
                : (long) shrink.applyAsDouble((double) x));
  }

  public static Operator swish(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    return Sweep.operator(
        node, Formula.of(Op.AFFINE, alpha, 0).then(Op.SIGMOID).with(Op.MULTIPLY, Formula.X));
  }

  public static Operator clip(NodeDefinition node) {
    if (node.version() < 11) {
      return Sweep.operator(
          node, clamp(node.attributes().getFloat("min"), node.attributes().getFloat("max")));
    }
    ArrayKernels kernels = node.backend().arrays();
    return call -> clipToInputs(call, kernels);
  }

  private static Formula clamp(double low, double high) {
    return Double.isNaN(low) || Double.isNaN(high)
        ? Formula.of(Op.FILL, Double.NaN, 0)
        : Formula.of(Op.CLAMP, low, high);
  }

  private static Step clipToInputs(Call call, ArrayKernels kernels) {
    call.useBackEnd();
    Buffer x = call.input(0);
    Buffer min = call.has(1) ? InputChecks.scalar("min", call.input(1)) : null;
    Buffer max = call.has(2) ? InputChecks.scalar("max", call.input(2)) : null;
    if (!x.type().isFloatingPoint()) {
      return Mapping.onIntegers(
          call,
          value -> {
            long raised = min == null ? value : Math.max(value, min.longs()[0]);
            return max == null ? raised : Math.min(raised, max.longs()[0]);
          });
    }
    if (call.isFixed(1) && call.isFixed(2)) {
      return Sweep.of(
          call,
          kernels,
          clamp(
              min == null ? Double.NEGATIVE_INFINITY : min.get(0),
              max == null ? Double.POSITIVE_INFINITY : max.get(0)));
    }
    Formula formula = Formula.withInputs(3);
    formula = min == null ? formula : formula.with(Op.MAXIMUM, 1);
    formula = max == null ? formula : formula.with(Op.MINIMUM, 2);
    Buffer[] inputs = {x, min == null ? x : min.reshaped(), max == null ? x : max.reshaped()};
    call.flops(x.size());
    return Sweep.plan(
        call, kernels, formula, call.output(0, x.type(), x.shape()), inputs, call::isFixed);
  }
}

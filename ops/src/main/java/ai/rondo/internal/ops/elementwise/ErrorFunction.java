package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;

/** Erf, and Gelu, which is made from it. */
public final class ErrorFunction {
  /**
   * A minimax fit of p in erf x = tanh p(x), good to 2e-7. The polynomial keeps growing with x, so
   * the result reaches exactly ±1 for large arguments.
   */
  private static final double[] SERIES = {
    1.1283793,
    0.102766015,
    -0.00017984054,
    -0.0006354218,
    9.629414e-05,
    -7.891374e-06,
    4.0539786e-07,
    -1.2992151e-08,
    2e-10
  };

  /** x · ½(1 + erf(x / √2)) = x · sigmoid(2p(x / √2)), which has no cancellation. */
  private static final double[] GELU = new double[SERIES.length];

  /** Likewise for Gelu's approximation ½(1 + tanh(√(2/π)(x + 0.044715x³))). */
  private static final double[] TANH_GELU = {
    Math.sqrt(8 / Math.PI), 0.044715 * Math.sqrt(8 / Math.PI)
  };

  static {
    for (int k = 0; k < SERIES.length; k++) {
      GELU[k] = Math.scalb(SERIES[k] * Math.sqrt(2), -k);
    }
  }

  private ErrorFunction() {}

  public static Operator erf(NodeDefinition node) {
    Operator onReals =
        Mapping.inDouble(ErrorFunction::erf)
            .unlessFloats(node, Formula.NONE.thenOddPolynomial(SERIES).then(Op.TANH));
    // Version 9 admits integers, which ONNX's reference takes through float.
    return Mapping.orIntegers(onReals, x -> (long) (float) erf((double) x));
  }

  /** Sums 2/√π · exp(−x²) · Σ 2ᵏx²ᵏ⁺¹ / (1·3·…·(2k + 1)), whose terms all have one sign. */
  private static double erf(double x) {
    if (Double.isNaN(x) || Math.abs(x) >= 6) {
      return Math.signum(x);
    }
    double sum = x;
    double term = x;
    for (int odd = 3; Math.abs(term) > 0x1p-56 * Math.abs(sum); odd += 2) {
      term *= 2 * x * x / odd;
      sum += term;
    }
    return Math.max(-1, Math.min(1, 2 / Math.sqrt(Math.PI) * Math.exp(-x * x) * sum));
  }

  public static Operator gelu(NodeDefinition node) {
    boolean exact =
        !node.attributes().has("approximate")
            || node.attributes().getChoice("approximate", "none", "tanh").equals("none");
    Formula formula =
        Formula.NONE
            .thenOddPolynomial(exact ? GELU : TANH_GELU)
            .then(Op.SIGMOID)
            .with(Op.MULTIPLY, Formula.X);
    return exact
        ? Mapping.inDouble(x -> x * (0.5 + 0.5 * erf(x / Math.sqrt(2)))).unlessFloats(node, formula)
        : Sweep.operator(node, formula);
  }
}

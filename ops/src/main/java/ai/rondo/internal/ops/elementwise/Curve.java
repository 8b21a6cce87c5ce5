package ai.rondo.internal.ops.elementwise;

import ai.rondo.error.InvalidModelException;
import java.util.Arrays;

/**
 * The eleven functions that ONNX allows in a recurrent cell, most of which are operators too. NaN
 * propagates through all.
 */
public enum Curve {
  RELU("Relu"),
  TANH("Tanh"),
  SIGMOID("Sigmoid"),
  AFFINE("Affine", Float.NaN, Float.NaN),
  LEAKY_RELU("LeakyRelu", 0.01f),
  THRESHOLDED_RELU("ThresholdedRelu", 1),
  SCALED_TANH("ScaledTanh", Float.NaN, Float.NaN),
  HARD_SIGMOID("HardSigmoid", 0.2f, 0.5f),
  ELU("Elu", 1),
  SOFTSIGN("Softsign"),
  SOFTPLUS("Softplus");

  private final String label;

  /** How many of alpha and beta it takes. */
  public final int parameters;

  /** The default of alpha; NaN if there is none. */
  public final float alpha;

  /** The default of beta; NaN if there is none. */
  public final float beta;

  Curve(String label, float... defaults) {
    this.label = label;
    this.parameters = defaults.length;
    this.alpha = parameters > 0 ? defaults[0] : Float.NaN;
    this.beta = parameters > 1 ? defaults[1] : Float.NaN;
  }

  /** Returns the curve of a name, in any letter case. */
  public static Curve named(String name) {
    for (Curve curve : values()) {
      if (curve.label.equalsIgnoreCase(name)) {
        return curve;
      }
    }
    throw new InvalidModelException(
        "activations has \"" + name + "\", expected one of " + Arrays.toString(values()));
  }

  /** Returns the value at x, for the curves that no array kernel computes. */
  public double value(double x, double alpha) {
    return switch (this) {
      case LEAKY_RELU -> x < 0 ? alpha * x : x;
      case THRESHOLDED_RELU -> x <= alpha ? 0 : x;
      case ELU -> x < 0 ? alpha * Math.expm1(x) : x;
      case SOFTSIGN -> x / (1 + Math.abs(x));
      case SOFTPLUS -> Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
      default -> throw new IllegalStateException(label + " has an array kernel");
    };
  }

  /**
   * Returns the derivative at x, where the value is y. At a kink it is the one that PyTorch takes.
   */
  public double slope(double x, double y, double alpha, double beta) {
    return switch (this) {
      case RELU -> x <= 0 ? 0 : 1;
      case TANH -> 1 - y * y;
      case SIGMOID -> y * (1 - y);
      case AFFINE -> alpha;
      case LEAKY_RELU -> x <= 0 ? alpha : 1;
      case THRESHOLDED_RELU -> x <= alpha ? 0 : 1;
      case SCALED_TANH -> alpha == 0 ? 0 : beta * (alpha - y * y / alpha);
      case HARD_SIGMOID -> y <= 0 || y >= 1 ? 0 : alpha;
      case ELU -> x <= 0 ? y + alpha : 1;
      case SOFTSIGN -> 1 / ((1 + Math.abs(x)) * (1 + Math.abs(x)));
      case SOFTPLUS -> 1 / (1 + Math.exp(-x));
    };
  }

  @Override
  public String toString() {
    return label;
  }
}

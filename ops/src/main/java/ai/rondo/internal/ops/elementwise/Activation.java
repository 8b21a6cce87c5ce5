package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.tensor.Storage;

/**
 * One of the functions that serve both as a recurrent node's activation and as an operator, with
 * its parameters.
 */
public record Activation(Kind kind, double alpha, double beta) {
  /** The functions, each with the defaults of the operator of the same name. */
  public enum Kind {
    RELU("Relu", 0, 0, 0),
    TANH("Tanh", 0, 0, 0),
    SIGMOID("Sigmoid", 0, 0, 0),
    AFFINE("Affine", 2, Float.NaN, Float.NaN),
    LEAKY_RELU("LeakyRelu", 1, 0.01f, 0),
    THRESHOLDED_RELU("ThresholdedRelu", 1, 1, 0),
    SCALED_TANH("ScaledTanh", 2, Float.NaN, Float.NaN),
    HARD_SIGMOID("HardSigmoid", 2, 0.2f, 0.5f),
    ELU("Elu", 1, 1, 0),
    SOFTSIGN("Softsign", 0, 0, 0),
    SOFTPLUS("Softplus", 0, 0, 0);

    private final String onnxName;
    private final int parameters;
    private final float alpha;
    private final float beta;

    Kind(String onnxName, int parameters, float alpha, float beta) {
      this.onnxName = onnxName;
      this.parameters = parameters;
      this.alpha = alpha;
      this.beta = beta;
    }

    /** Returns the name as ONNX spells it. */
    public String onnxName() {
      return onnxName;
    }

    public boolean takesAlpha() {
      return parameters > 0;
    }

    public boolean takesBeta() {
      return parameters > 1;
    }

    /** Returns the function with its default parameters, which are NaN where ONNX gives none. */
    public Activation withDefaults() {
      return new Activation(this, alpha, beta);
    }
  }

  /** Computes a run of floats or doubles. The result may overwrite the input. */
  public void apply(ArrayKernels<Object> kernels, Object x, int xAt, Object y, int yAt, int n) {
    switch (kind) {
      case RELU -> kernels.clamp(0, Double.POSITIVE_INFINITY, x, xAt, y, yAt, n);
      case TANH -> kernels.tanh(x, xAt, y, yAt, n);
      case SIGMOID -> kernels.sigmoid(x, xAt, y, yAt, n);
      case AFFINE -> kernels.affine(alpha, beta, x, xAt, y, yAt, n);
      case SCALED_TANH -> {
        kernels.affine(beta, 0, x, xAt, y, yAt, n);
        kernels.tanh(y, yAt, y, yAt, n);
        kernels.affine(alpha, 0, y, yAt, y, yAt, n);
      }
      case HARD_SIGMOID -> {
        kernels.affine(alpha, beta, x, xAt, y, yAt, n);
        kernels.clamp(0, 1, y, yAt, y, yAt, n);
      }
      default -> {
        for (int i = 0; i < n; i++) {
          Storage.set(y, yAt + i, valueAt(Storage.get(x, xAt + i)));
        }
      }
    }
  }

  /** Returns the function's value. */
  public double valueAt(double x) {
    return switch (kind) {
      case RELU -> Math.max(x, 0);
      case TANH -> Math.tanh(x);
      case SIGMOID -> sigmoid(x);
      case AFFINE -> alpha * x + beta;
      case LEAKY_RELU -> x < 0 ? alpha * x : x;
      case THRESHOLDED_RELU -> x <= alpha ? 0 : x;
      case SCALED_TANH -> alpha * Math.tanh(beta * x);
      case HARD_SIGMOID -> Math.min(Math.max(alpha * x + beta, 0), 1);
      case ELU -> x < 0 ? alpha * Math.expm1(x) : x;
      case SOFTSIGN -> Double.isInfinite(x) ? Math.signum(x) : x / (1 + Math.abs(x));
      case SOFTPLUS -> Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
    };
  }

  /** Returns the derivative at x, where the function's value is y. */
  public double slopeAt(double x, double y) {
    return switch (kind) {
      case RELU -> x > 0 ? 1 : 0;
      case TANH -> 1 - y * y;
      case SIGMOID -> y * (1 - y);
      case AFFINE -> alpha;
      case LEAKY_RELU -> x > 0 ? 1 : alpha;
      case THRESHOLDED_RELU -> x > alpha ? 1 : 0;
      case SCALED_TANH -> alpha * beta * (1 - Math.pow(Math.tanh(beta * x), 2));
      case HARD_SIGMOID -> y > 0 && y < 1 ? alpha : 0;
      case ELU -> x > 0 ? 1 : y + alpha;
      case SOFTSIGN -> 1 / Math.pow(1 + Math.abs(x), 2);
      case SOFTPLUS -> sigmoid(x);
    };
  }

  private static double sigmoid(double x) {
    return 1 / (1 + Math.exp(-x));
  }
}

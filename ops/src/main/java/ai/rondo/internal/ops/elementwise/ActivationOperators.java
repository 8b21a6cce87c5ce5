package ai.rondo.internal.ops.elementwise;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Storage;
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

  public static Operator hardSigmoid(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    float beta = node.attributes().getFloat("beta");
    Mapping mapping =
        (kernels, x, y, n) -> {
          kernels.affine(alpha, beta, x, 0, y, 0, n);
          kernels.clamp(0, 1, y, 0, y, 0, n);
        };
    return mapping.operator(node);
  }

  public static Operator thresholdedRelu(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    Mapping exact = inDouble(x -> Curve.THRESHOLDED_RELU.value(x, alpha));
    Mapping mapping =
        (kernels, x, y, n) -> {
          if (x instanceof float[] in && y instanceof float[] out) {
            for (int i = 0; i < n; i++) {
              int kept = in[i] <= alpha ? 0 : -1;
              out[i] = Float.intBitsToFloat(Float.floatToRawIntBits(in[i]) & kept);
            }
          } else {
            exact.apply(kernels, x, y, n);
          }
        };
    return mapping.operator(node);
  }

  public static Operator leakyRelu(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    Mapping mapping = (kernels, x, y, n) -> kernels.leak(alpha, x, 0, y, 0, n);
    return mapping.operator(node);
  }

  public static Operator elu(NodeDefinition node) {
    return scaledElu(node.attributes().getFloat("alpha"), 1).operator(node);
  }

  public static Operator selu(NodeDefinition node) {
    return scaledElu(node.attributes().getFloat("alpha"), node.attributes().getFloat("gamma"))
        .operator(node);
  }

  /** On floats, takes eˣ − 1 as 2t / (1 − t) with t = tanh(x / 2), which is accurate near 0. */
  private static Mapping scaledElu(float alpha, float gamma) {
    Mapping exact = inDouble(x -> Curve.ELU.value(x, alpha));
    return (kernels, x, y, n) -> {
      if (x instanceof float[] in && y instanceof float[] out) {
        kernels.affine(0.5, 0, x, 0, y, 0, n);
        kernels.tanh(y, 0, y, 0, n);
        kernels.clamp(-1, 0, y, 0, y, 0, n);
        for (int i = 0; i < n; i++) {
          out[i] = gamma * (Math.max(in[i], 0) + 2 * alpha * out[i] / (1 - out[i]));
        }
      } else {
        exact.apply(kernels, x, y, n);
        kernels.affine(gamma, 0, y, 0, y, 0, n);
      }
    };
  }

  /**
   * On floats, takes ln(1 + e) as 2 atanh(e / (2 + e)) with e = exp(−|x|), so that it needs only
   * operations that the array kernels have.
   */
  public static Operator softplus(NodeDefinition node) {
    Mapping exact = inDouble(x -> Curve.SOFTPLUS.value(x, 0));
    Mapping mapping =
        (kernels, x, y, n) -> {
          if (x instanceof float[] in && y instanceof float[] out) {
            for (int i = 0; i < n; i++) {
              out[i] = -Math.abs(in[i]);
            }
            kernels.exp(y, 0, y, 0, n);
            for (int i = 0; i < n; i++) {
              out[i] /= 2 + out[i];
            }
            kernels.oddPolynomial(TWICE_ATANH, y, 0, y, 0, n);
            for (int i = 0; i < n; i++) {
              out[i] += Math.max(in[i], 0);
            }
          } else {
            exact.apply(kernels, x, y, n);
          }
        };
    return mapping.operator(node);
  }

  public static Operator celu(NodeDefinition node) {
    double alpha = node.attributes().getFloat("alpha");
    if (alpha == 0) {
      throw new InvalidModelException("alpha is 0, expected a number to divide by");
    }
    Mapping mapping =
        alpha == 1 ? scaledElu(1, 1) : inDouble(x -> x > 0 ? x : alpha * Math.expm1(x / alpha));
    return mapping.operator(node);
  }

  /** x · tanh(softplus x), where the tanh is n / (n + 2) with n = eˣ · (eˣ + 2). */
  public static Operator mish(NodeDefinition node) {
    Mapping mapping =
        (kernels, x, y, n) -> {
          // From here on the tanh is 1, even in double.
          kernels.clamp(Double.NEGATIVE_INFINITY, 20, x, 0, y, 0, n);
          kernels.exp(y, 0, y, 0, n);
          for (int i = 0; i < n; i++) {
            double grown = Storage.get(y, i) * (Storage.get(y, i) + 2);
            Storage.set(y, i, Storage.get(x, i) * (grown / (grown + 2)));
          }
        };
    return mapping.operator(node);
  }

  public static Operator shrink(NodeDefinition node) {
    double bias = node.attributes().getFloat("bias");
    double lambda = node.attributes().getFloat("lambd");
    DoubleUnaryOperator shrink = x -> Math.abs(x) <= lambda ? 0 : x < -lambda ? x + bias : x - bias;
    // With no bias an integer stays itself, even one that a double cannot hold.
    return inDouble(shrink)
        .operator(
            node,
            x ->
                bias == 0 && Math.abs((double) x) > lambda
                    ? x
                    : (long) shrink.applyAsDouble((double) x));
  }

  public static Operator swish(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    Mapping mapping =
        (kernels, x, y, n) -> {
          kernels.affine(alpha, 0, x, 0, y, 0, n);
          kernels.sigmoid(y, 0, y, 0, n);
          kernels.multiply(x, 0, y, 0, y, 0, n);
        };
    return mapping.operator(node);
  }

  /** Computes a function element by element, in double. */
  private static Mapping inDouble(DoubleUnaryOperator function) {
    return (kernels, x, y, n) -> {
      for (int i = 0; i < n; i++) {
        Storage.set(y, i, function.applyAsDouble(Storage.get(x, i)));
      }
    };
  }

  public static Operator clip(NodeDefinition node) {
    if (node.version() >= 11) {
      Backend backend = node.backend();
      return call -> clipToInputs(call, backend);
    }
    float low = node.attributes().getFloat("min");
    float high = node.attributes().getFloat("max");
    Mapping mapping = (kernels, x, y, n) -> kernels.clamp(low, high, x, 0, y, 0, n);
    return mapping.operator(node);
  }

  private static Step clipToInputs(Call call, Backend backend) {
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
    Buffer y = Mapping.outputLikeInput(call);
    ArrayKernels<Object> kernels = backend.arrays(x.type());
    return () -> {
      double low = min == null ? Double.NEGATIVE_INFINITY : min.get(0);
      double high = max == null ? Double.POSITIVE_INFINITY : max.get(0);
      kernels.clamp(low, high, x.array(), 0, y.array(), 0, y.size());
    };
  }
}

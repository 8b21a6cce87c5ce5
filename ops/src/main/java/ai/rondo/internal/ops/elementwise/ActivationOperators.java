package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Storage;

/** The activation operators, and Clip. */
final class ActivationOperators {
  /** 2 atanh s = 2s + 2s³/3 + …, to float precision for s up to ⅓. */
  private static final double[] TWICE_ATANH = {
    2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13
  };

  private ActivationOperators() {}

  static Operator relu(NodeDefinition node) {
    Mapping mapping =
        (kernels, x, y, n) -> kernels.clamp(0, Double.POSITIVE_INFINITY, x, 0, y, 0, n);
    return mapping.operator(node, x -> Math.max(x, 0));
  }

  static Operator sigmoid(NodeDefinition node) {
    Mapping mapping = (kernels, x, y, n) -> kernels.sigmoid(x, 0, y, 0, n);
    return mapping.operator(node);
  }

  static Operator tanh(NodeDefinition node) {
    Mapping mapping = (kernels, x, y, n) -> kernels.tanh(x, 0, y, 0, n);
    return mapping.operator(node);
  }

  static Operator hardSigmoid(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    float beta = node.attributes().getFloat("beta");
    Mapping mapping =
        (kernels, x, y, n) -> {
          kernels.affine(alpha, beta, x, 0, y, 0, n);
          kernels.clamp(0, 1, y, 0, y, 0, n);
        };
    return mapping.operator(node);
  }

  static Operator softsign(NodeDefinition node) {
    Mapping mapping =
        (kernels, x, y, n) -> {
          kernels.abs(x, 0, y, 0, n);
          kernels.affine(1, 1, y, 0, y, 0, n);
          kernels.divide(x, 0, y, 0, y, 0, n);
        };
    return mapping.operator(node);
  }

  static Operator thresholdedRelu(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    Mapping exact = plain(Curve.THRESHOLDED_RELU, alpha);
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

  /** Computes a curve element by element, in double. */
  private static Mapping plain(Curve curve, float alpha) {
    return (kernels, x, y, n) -> {
      for (int i = 0; i < n; i++) {
        Storage.set(y, i, curve.value(Storage.get(x, i), alpha));
      }
    };
  }

  static Operator leakyRelu(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    Mapping mapping = (kernels, x, y, n) -> kernels.leak(alpha, x, 0, y, 0, n);
    return mapping.operator(node);
  }

  static Operator elu(NodeDefinition node) {
    return scaledElu(node.attributes().getFloat("alpha"), 1).operator(node);
  }

  static Operator selu(NodeDefinition node) {
    return scaledElu(node.attributes().getFloat("alpha"), node.attributes().getFloat("gamma"))
        .operator(node);
  }

  /** On floats, takes eˣ − 1 as 2t / (1 − t) with t = tanh(x / 2), which is accurate near 0. */
  static Mapping scaledElu(float alpha, float gamma) {
    Mapping exact = plain(Curve.ELU, alpha);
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
  static Operator softplus(NodeDefinition node) {
    Mapping exact = plain(Curve.SOFTPLUS, 0);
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

  static Operator hardSwish(NodeDefinition node) {
    Mapping mapping = (kernels, x, y, n) -> kernels.hardSwish(x, 0, y, 0, n);
    return mapping.operator(node);
  }

  static Operator clip(NodeDefinition node) {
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
      double low = min == null ? Double.NEGATIVE_INFINITY : Storage.get(min.array(), 0);
      double high = max == null ? Double.POSITIVE_INFINITY : Storage.get(max.array(), 0);
      kernels.clamp(low, high, x.array(), 0, y.array(), 0, y.size());
    };
  }
}

package ai.rondo.internal.ops.elementwise;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.tensor.Storage;
import java.util.function.DoubleUnaryOperator;

/** The activations that no recurrent cell uses and no fusion knows. */
final class RareActivations {
  private RareActivations() {}

  static Operator celu(NodeDefinition node) {
    double alpha = node.attributes().getFloat("alpha");
    if (alpha == 0) {
      throw new InvalidModelException("alpha is 0, expected a number to divide by");
    }
    Mapping mapping =
        alpha == 1
            ? ActivationOperators.scaledElu(1, 1)
            : inDouble(x -> x > 0 ? x : alpha * Math.expm1(x / alpha));
    return mapping.operator(node);
  }

  /** x · tanh(softplus x), where the tanh is n / (n + 2) with n = eˣ · (eˣ + 2). */
  static Operator mish(NodeDefinition node) {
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

  static Operator shrink(NodeDefinition node) {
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

  static Operator swish(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    Mapping mapping =
        (kernels, x, y, n) -> {
          kernels.affine(alpha, 0, x, 0, y, 0, n);
          kernels.sigmoid(y, 0, y, 0, n);
          kernels.multiply(x, 0, y, 0, y, 0, n);
        };
    return mapping.operator(node);
  }

  private static Mapping inDouble(DoubleUnaryOperator function) {
    return (kernels, x, y, n) -> {
      for (int i = 0; i < n; i++) {
        Storage.set(y, i, function.applyAsDouble(Storage.get(x, i)));
      }
    };
  }
}

package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.shape.Arguments;
import ai.rondo.internal.tensor.Storage;

/** The activation operators, and Clip. */
final class ActivationOperators {
  private static final Activation SWISH_GATE =
      new Activation(Activation.Kind.HARD_SIGMOID, 1.0 / 6, 0.5);

  private ActivationOperators() {}

  static Operator.Factory of(Activation.Kind kind) {
    return node -> {
      Attributes attributes = node.attributes();
      Activation function =
          new Activation(
              kind,
              kind.takesAlpha() ? attributes.getFloat("alpha") : 0,
              kind.takesBeta() ? attributes.getFloat("beta") : 0);
      Mapping mapping = (kernels, x, y, n) -> function.apply(kernels, x, 0, y, 0, n);
      return kind == Activation.Kind.RELU
          ? mapping.operator(node, x -> Math.max(x, 0))
          : mapping.operator(node);
    };
  }

  static Operator leakyRelu(NodeDefinition node) {
    float alpha = node.attributes().getFloat("alpha");
    Mapping mapping =
        (kernels, x, y, n) -> Arithmetic.RECTIFY.onRightScalar(kernels, x, 0, alpha, y, 0, n);
    return mapping.operator(node);
  }

  static Operator selu(NodeDefinition node) {
    Activation elu = new Activation(Activation.Kind.ELU, node.attributes().getFloat("alpha"), 0);
    float gamma = node.attributes().getFloat("gamma");
    Mapping mapping =
        (kernels, x, y, n) -> {
          elu.apply(kernels, x, 0, y, 0, n);
          kernels.affine(gamma, 0, y, 0, y, 0, n);
        };
    return mapping.operator(node);
  }

  static Operator hardSwish(NodeDefinition node) {
    Mapping mapping =
        (kernels, x, y, n) -> {
          SWISH_GATE.apply(kernels, x, 0, y, 0, n);
          kernels.multiply(x, 0, y, 0, y, 0, n);
        };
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
    Buffer min = call.has(1) ? Arguments.scalar("min", call.input(1)) : null;
    Buffer max = call.has(2) ? Arguments.scalar("max", call.input(2)) : null;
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

package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keras's activations, as nodes and as the functions of a recurrent node. */
final class Activations {
  /** A function that ONNX has both as an operator and inside its recurrent operators. */
  record Function(String operator, @Nullable Float alpha, @Nullable Float beta) {
    static Function plain(String operator) {
      return new Function(operator, null, null);
    }
  }

  private Activations() {}

  /** Returns the function that a setting of a recurrent layer names. */
  static Function inCell(Config layer, String key, boolean keras3) {
    return switch (layer.text(key, "linear")) {
      case "tanh" -> Function.plain("Tanh");
      case "sigmoid" -> Function.plain("Sigmoid");
      case "relu" -> Function.plain("Relu");
      case "softsign" -> Function.plain("Softsign");
      case "softplus" -> Function.plain("Softplus");
      case "linear" -> new Function("Affine", 1f, 0f);
      case "elu" -> new Function("Elu", 1f, null);
      case "leaky_relu" -> new Function("LeakyRelu", 0.2f, null);
      case "hard_sigmoid" -> new Function("HardSigmoid", keras3 ? 1f / 6 : 0.2f, 0.5f);
      default -> throw layer.refusal(key);
    };
  }

  /** Applies a layer's {@code activation}. */
  static Signal apply(Network network, Config layer, Signal signal) {
    Wire x = signal.wire();
    Map<String, Attribute> features = Map.of("axis", Attribute.of(signal.axes().indexOf('F')));
    return signal.with(
        switch (layer.text("activation", "linear")) {
          case "linear" -> x;
          case "softmax" -> x.apply("Softmax", features);
          case "log_softmax" -> x.apply("LogSoftmax", features);
          case "selu" -> x.apply("Selu");
          case "exponential" -> x.apply("Exp");
          case "relu6" -> x.apply("Clip", network.number(0), network.number(6));
          case "silu", "swish" -> x.mul(x.sigmoid());
          case "hard_silu", "hard_swish" -> x.apply("HardSwish");
          case "mish" -> x.mul(x.apply("Softplus").tanh());
          case "gelu" -> {
            Wire erf = x.div(network.number(Math.sqrt(2))).apply("Erf");
            yield x.mul(erf.add(network.number(1))).mul(network.number(0.5));
          }
          default -> apply(inCell(layer, "activation", network.isKeras3()), x);
        });
  }

  private static Wire apply(Function function, Wire x) {
    Map<String, Attribute> attributes = new TreeMap<>();
    if (function.alpha != null) {
      attributes.put("alpha", Attribute.of(function.alpha));
    }
    if (function.beta != null) {
      attributes.put("beta", Attribute.of(function.beta));
    }
    return x.apply(function.operator, attributes);
  }
}

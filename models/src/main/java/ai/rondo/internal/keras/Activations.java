package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Saver;
import java.util.List;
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

    Wire apply(Wire x) {
      if (operator.equals("Affine")) {
        return x;
      }
      Map<String, Attribute> attributes = new TreeMap<>();
      if (alpha != null) {
        attributes.put("alpha", Attribute.of(alpha));
      }
      if (beta != null) {
        attributes.put("beta", Attribute.of(beta));
      }
      return x.apply(operator, attributes);
    }
  }

  private Activations() {}

  /** Returns the function that a setting of a recurrent layer names. */
  static Function inCell(Config layer, String key, Saver saver) {
    return switch (layer.text(key, "linear")) {
      case "tanh" -> Function.plain("Tanh");
      case "sigmoid" -> Function.plain("Sigmoid");
      case "relu" -> Function.plain("Relu");
      case "softsign" -> Function.plain("Softsign");
      case "softplus" -> Function.plain("Softplus");
      case "linear" -> new Function("Affine", 1f, 0f);
      case "elu" -> new Function("Elu", 1f, null);
      case "leaky_relu" -> new Function("LeakyRelu", 0.2f, null);
      case "hard_sigmoid" -> new Function("HardSigmoid", saver.isKeras3() ? 1f / 6 : 0.2f, 0.5f);
      default -> throw layer.refusal(key);
    };
  }

  /** Applies a layer's {@code activation}. */
  static Signal apply(Call call, Signal signal) {
    Network network = call.network;
    Wire x = signal.wire();
    String name = call.settings.text("activation", "linear");
    if (name.equals("linear")) {
      return signal;
    }
    Map<String, Attribute> features = Map.of("axis", Attribute.of(signal.position(signal.last())));
    return signal.with(
        switch (name) {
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
          default -> inCell(call.settings, "activation", call.saver()).apply(x);
        });
  }

  static Signal relu(Call call) {
    Network network = call.network;
    Wire x = call.input().wire();
    float threshold = call.settings.number("threshold", 0);
    float slope = call.settings.number("negative_slope", 0);
    Wire bound = network.number(threshold);
    Wire y =
        threshold == 0
            ? x.apply("Relu")
            : network.where(x.apply("Greater", bound), x, network.number(0));
    if (call.settings.has("max_value")) {
      y = y.apply("Clip", network.number(0), network.number(call.settings.number("max_value", 0)));
    }
    if (slope != 0) {
      y = y.sub(bound.sub(x).apply("Relu").mul(network.number(slope)));
    }
    return call.input().with(y);
  }

  static Signal leakyRelu(Call call) {
    float slope = call.settings.number("negative_slope", call.settings.number("alpha", 0.3f));
    return call.input().with(new Function("LeakyRelu", slope, null).apply(call.input().wire()));
  }

  static Signal elu(Call call) {
    Function elu = new Function("Elu", call.settings.number("alpha", 1), null);
    return call.input().with(elu.apply(call.input().wire()));
  }

  /** It has a slope for each element of a sample, except along its {@code shared_axes}. */
  static Signal parametricRelu(Call call) {
    Signal x = call.input().plain();
    List<Integer> shared =
        call.settings.has("shared_axes") ? call.axes("shared_axes", x) : List.of();
    long[] shape =
        Signal.axes(1, x.rank()).stream()
            .mapToLong(axis -> shared.contains(axis) ? 1 : call.size(x, axis))
            .toArray();
    return x.with(x.wire().apply("PRelu", call.weight("alpha", shape)));
  }

  /**
   * A mask must have the shape of the input, since Keras lines up its last axes with the input's.
   */
  static Signal softmax(Call call) {
    Signal x = call.input();
    Signal mask = call.mask();
    List<Signal> kept = mask == null ? List.of() : List.of(call.fitted(mask, x, x.rank()));
    return Masks.softmax(call, x, call.axis("axis", x), kept, call.saver().isAtLeast(3, 10));
  }
}

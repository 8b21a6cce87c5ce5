package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.function.Function;

/** The layers that start a mask, Dense, and those that act only in training. */
final class CoreLayers {
  private CoreLayers() {}

  static Signal embedding(Call call) {
    Signal given = call.network.cast(call.tensor(), ElementType.INT64);
    // The tokens are fewer than their vectors, so they take the order of a recurrent node.
    Signal tokens = given.rank() == 2 ? given.leading(1) : given;
    int width = call.settings.size("output_dim");
    Wire table = call.weight("embeddings", call.settings.size("input_dim"), width);
    Wire vectors = table.apply("Gather", tokens.wire());
    return tokens
        .inserting(vectors, ElementType.FLOAT, tokens.rank(), Dim.of(width))
        .masked(call.settings.flag("mask_zero", false) ? Masks.notEqual(call, tokens, 0) : null);
  }

  static Signal masking(Call call) {
    Signal x = call.input();
    float value = call.settings.number("mask_value", 0);
    Signal kept = Masks.any(call, Masks.notEqual(call, x, value));
    Wire y = value == 0 ? x.wire() : kept.over(x).apply("Where", x.wire(), call.network.number(0));
    return x.with(y).masked(kept);
  }

  static Signal dense(Call call) {
    Signal input = call.input();
    int last = call.axis(-1, input.rank());
    Signal x = input.trailing(List.of(last));
    int units = call.settings.size("units");
    Wire y = x.wire().matMul(call.weight("kernel", call.size(x, last), units));
    if (call.settings.flag("use_bias", true)) {
      y = y.add(call.weight("bias", units));
    }
    return Activations.apply(call, x.with(y, last, Dim.of(units)));
  }

  static Signal dropout(Call call) {
    Signal x = call.input();
    float rate = call.settings.number("rate", 0);
    if (!(rate >= 0 && rate < 1)) {
      throw call.settings.refusal("rate");
    }
    return rate == 0 ? x : x.alias(x.wire().apply("Dropout", call.network.number(rate)));
  }

  /** Returns the rule of a layer that acts only in training, in a way that ONNX has no node for. */
  static Function<Call, Signal> noise(String... strengths) {
    return call -> {
      call.settings.get("data_format");
      for (String strength : strengths) {
        if (call.settings.number(strength, 0) != 0) {
          call.network.lose(call.settings, strength);
        }
      }
      return call.tensor();
    };
  }
}

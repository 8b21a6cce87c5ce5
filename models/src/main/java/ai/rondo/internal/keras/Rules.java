package ai.rondo.internal.keras;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Layer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of the layers that can be imported. */
final class Rules {
  /** Adds the nodes of one call, and reads every setting, argument and weight that it honours. */
  private interface Rule extends Function<Call, List<Signal>> {}

  /** By class. In a name, # stands for 1, 2 or 3. */
  private static final Map<String, Rule> RULES = new TreeMap<>();

  static {
    // These deal with masks by themselves.
    add("Sequential Functional Model", Wiring::nested);
    add("SimpleRNN GRU LSTM RNN ConvLSTM#D", RecurrentLayers::single);
    add("Bidirectional", RecurrentLayers::bidirectional);
    add("TimeDistributed", one(TimeDistributed::apply));
    add("Embedding", one(CoreLayers::embedding));
    add("Masking", one(CoreLayers::masking));
    add("Add", merging(one(Merges::add)));
    add("Subtract", merging(one(Merges::subtract)));
    add("Average", merging(one(Merges::average)));
    add("Multiply", merging(one(Merges::multiply)));
    add("Maximum", merging(one(call -> Merges.extreme(call, "Max"))));
    add("Minimum", merging(one(call -> Merges.extreme(call, "Min"))));
    add("Concatenate", merging(one(Merges::concatenate)));
    add("Dot", one(Merges::dot));
    add("Attention AdditiveAttention", merging(Attentions::singleHead));
    add("MultiHeadAttention", Attentions::multiHead);
    add("GlobalAveragePooling#D", one(Pools::globalAverage));

    add("Dense", keepingMask(CoreLayers::dense));
    add("Dropout", keepingMask(CoreLayers::dropout));
    add("SpatialDropout#D GaussianDropout AlphaDropout", keepingMask(CoreLayers.noise("rate")));
    add("GaussianNoise", keepingMask(CoreLayers.noise("stddev")));
    add("ActivityRegularization", keepingMask(CoreLayers.noise("l1", "l2")));
    add("Activation", keepingMask(call -> Activations.apply(call, call.input())));
    add("ReLU", keepingMask(Activations::relu));
    add("LeakyReLU", keepingMask(Activations::leakyRelu));
    add("PReLU", keepingMask(Activations::parametricRelu));
    add("ELU", keepingMask(Activations::elu));
    add("Softmax", keepingMask(Activations::softmax));
    add("BatchNormalization", keepingMask(Normalizations::batch));
    add("LayerNormalization", keepingMask(Normalizations::layer));

    add("Normalization", keepingMaskInKeras3(Normalizations::adapted));
    add("Rescaling", keepingMaskInKeras3(Normalizations::rescaling));
    add("Identity", keepingMaskInKeras3(Call::tensor));

    add("Conv#D", endingMask(Convolutions::apply));
    add("MaxPooling#D", endingMask(call -> Pools.windows(call, "MaxPool")));
    add("AveragePooling#D", endingMask(call -> Pools.windows(call, "AveragePool")));
    add("GlobalMaxPooling#D", endingMask(call -> Pools.global(call, "ReduceMax")));
    add("Flatten", endingMask(ShapeLayers::flatten));
    add("Reshape", endingMask(ShapeLayers::reshape));
    add("Permute", endingMask(ShapeLayers::permute));
    add("RepeatVector", endingMask(ShapeLayers::repeatVector));
    add("ZeroPadding#D", endingMask(ShapeLayers::zeroPadding));
    add("Cropping#D", endingMask(ShapeLayers::cropping));
  }

  /** These are never called by themselves, but only as parts of a model or a layer. */
  private static final Pattern PARTS =
      Pattern.compile("InputLayer|StackedRNNCells|(SimpleRNN|GRU|LSTM)Cell");

  private Rules() {}

  private static void add(String types, Rule rule) {
    Stream.of(types.split(" ", -1)).forEach(type -> RULES.put(type, rule));
  }

  private static Rule one(Function<Call, Signal> layer) {
    return call -> List.of(layer.apply(call));
  }

  /**
   * Keras 3.1 dropped the masks of a list of inputs, and by 3.5 it had other rules than Keras 2.
   */
  private static Rule merging(Rule rule) {
    return call -> {
      boolean masked = call.tensors().stream().anyMatch(input -> input.mask() != null);
      if (masked && call.saver().isKeras3() && !call.saver().isAtLeast(3, 5)) {
        throw call.settings.unsupported(
            "its inputs are masked, and Keras 3 changed what that means until 3.5. Load the model"
                + " in a later Keras, check its results, and save it again");
      }
      return rule.apply(call);
    };
  }

  /** The output has the mask of the input. */
  private static Rule keepingMask(Function<Call, Signal> layer) {
    return call -> List.of(layer.apply(call).masked(call.handedOnMask()));
  }

  /** The output has no mask. */
  private static Rule endingMask(Function<Call, Signal> layer) {
    return call -> {
      Signal mask = call.mask();
      if (mask != null && mask.rank() > 1) {
        call.network.note(
            call.layer + " ends the mask, as in Keras, so the layers after it see the padding");
      }
      Signal y = layer.apply(call);
      return List.of(y.with(y.wire()));
    };
  }

  private static Rule keepingMaskInKeras3(Function<Call, Signal> layer) {
    return call -> (call.saver().isKeras3() ? keepingMask(layer) : endingMask(layer)).apply(call);
  }

  private static @Nullable Rule find(Config layer) {
    Function<Call, Signal> operation = Operations.find(layer);
    return operation != null
        ? one(operation)
        : RULES.get(layer.type().replace('#', ' ').replaceFirst("[123]D$", "#D"));
  }

  /** Writes a call, and returns its outputs. */
  static List<Signal> apply(Call call) {
    Rule rule = find(call.settings);
    if (rule == null) {
      throw call.settings.unsupported("it cannot be called as a layer");
    }
    List<Signal> outputs = rule.apply(call);
    call.finish();
    return outputs;
  }

  /** Refuses all the layers of a model that have no rule, in one message. */
  static void refuseUnknown(Layer model) {
    String unknown =
        model
            .all()
            .filter(layer -> find(layer.settings()) == null)
            .filter(layer -> !PARTS.matcher(layer.type()).matches())
            .map(Layer::toString)
            .distinct()
            .collect(Collectors.joining(", "));
    if (!unknown.isEmpty()) {
      throw new UnsupportedModelException(
          "cannot import "
              + unknown
              + ". Export the model to ONNX from Keras, or build it from these layers: "
              + String.join(", ", RULES.keySet()).replace("#D", "1D to 3D"));
    }
  }
}

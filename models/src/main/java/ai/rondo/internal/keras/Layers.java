package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The table of the layers that can be imported, and the rules of those that are not recurrent. */
final class Layers {
  /** Adds the nodes of one layer, and reads every setting and weight that it honours. */
  private interface Rule {
    Signal apply(Network network, Config layer, Variables weights, Signal x);
  }

  private static final Map<String, Rule> RULES =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("SimpleRNN", RecurrentLayers::single),
              Map.entry("GRU", RecurrentLayers::single),
              Map.entry("LSTM", RecurrentLayers::single),
              Map.entry("Bidirectional", RecurrentLayers::bidirectional),
              Map.entry("Embedding", Layers::embedding),
              Map.entry("Masking", Layers::masking),
              Map.entry("Conv1D", Layers::convolution),
              Map.entry("Dense", Layers::dense),
              Map.entry("TimeDistributed", Layers::timeDistributed),
              Map.entry("RepeatVector", Layers::repeatVector),
              Map.entry("Dropout", Layers::dropout),
              Map.entry("Activation", Layers::activation),
              Map.entry("BatchNormalization", Layers::batchNormalization),
              Map.entry("LayerNormalization", Layers::layerNormalization)));

  /**
   * These layers treat each time step by itself, so TimeDistributed around them changes nothing.
   */
  private static final List<String> STEPWISE =
      List.of("Dense", "Dropout", "Activation", "BatchNormalization", "LayerNormalization");

  private Layers() {}

  static boolean isKnown(String type) {
    return RULES.containsKey(type) || type.equals(Network.INPUT_LAYER);
  }

  static String names() {
    return String.join(", ", RULES.keySet());
  }

  static Signal apply(Network network, Config layer, Variables weights, Signal x) {
    Rule rule = RULES.get(layer.type());
    if (rule == null) {
      throw layer.unsupported("it has no place in a chain of layers");
    }
    Signal y = rule.apply(network, layer, weights, x);
    network.finish(layer);
    return y;
  }

  static Signal sequence(Config layer, Signal x) {
    if (!x.isSequence()) {
      throw layer.unsupported("its input has no steps, expected [batch,steps,features]");
    }
    return x;
  }

  private static Signal embedding(Network network, Config layer, Variables weights, Signal x) {
    if (!x.axes().equals(Signal.TOKENS)) {
      throw layer.unsupported("it is not the first layer");
    }
    int width = layer.size("output_dim");
    Tensor table = weights.next(layer, "embeddings", layer.size("input_dim"), width);
    Wire tokens = x.wire().transpose(1, 0);
    StepMask mask =
        layer.flag("mask_zero", false)
            ? network.mask(tokens.apply("Equal", network.builder().ints(0)), 0)
            : null;
    Wire vectors = network.weight(layer, "embeddings", table).apply("Gather", tokens);
    return new Signal(vectors, Signal.TIME_FIRST, width, x.steps(), mask);
  }

  private static Signal masking(Network network, Config layer, Variables weights, Signal signal) {
    Signal x = sequence(layer, signal).arranged(Signal.TIME_FIRST);
    float value = layer.number("mask_value", 0);
    Wire equal =
        network.ops().cast(x.wire().apply("Equal", network.number(value)), ElementType.FLOAT);
    Wire skipped =
        network.ops().cast(network.ops().reduce("ReduceMin", equal, 2), ElementType.BOOL);
    Wire zeroed = value == 0 ? x.wire() : skipped.apply("Where", network.number(0), x.wire());
    return new Signal(
        zeroed, x.axes(), x.width(), x.steps(), network.mask(skipped.squeeze(2), value));
  }

  private static Signal dense(Network network, Config layer, Variables weights, Signal signal) {
    Signal x = signal.featuresLast();
    int units = layer.size("units");
    Wire y = x.wire().matMul(network.weight(layer, "kernel", weights, x.width(), units));
    if (layer.flag("use_bias", true)) {
      y = y.add(network.weight(layer, "bias", weights, units));
    }
    return network.activations().apply(layer, x.with(y, units));
  }

  private static Signal convolution(
      Network network, Config layer, Variables weights, Signal signal) {
    Signal x = sequence(layer, signal).arranged(Signal.CHANNELS_FIRST);
    if (!layer.text("data_format", "channels_last").equals("channels_last")) {
      throw layer.refusal("data_format");
    }
    int filters = layer.size("filters");
    int size = layer.size("kernel_size");
    int stride = layer.size("strides", 1);
    int dilation = layer.size("dilation_rate", 1);
    int groups = layer.size("groups", 1);
    if (x.width() % groups != 0 || filters % groups != 0) {
      throw layer.refusal("groups");
    }
    Map<String, Attribute> attributes = new TreeMap<>();
    attributes.put("kernel_shape", Attribute.ints(size));
    attributes.put("strides", Attribute.ints(stride));
    attributes.put("dilations", Attribute.ints(dilation));
    attributes.put("group", Attribute.of(groups));
    long reach = (size - 1L) * dilation;
    String padding = layer.text("padding", "valid");
    if (padding.equals("causal")) {
      attributes.put("pads", Attribute.ints(reach, 0));
    } else if (padding.equals("same") && stride == 1) {
      attributes.put("pads", Attribute.ints(reach / 2, reach - reach / 2));
    } else if (padding.equals("same")) {
      attributes.put("auto_pad", Attribute.of("SAME_UPPER"));
    } else if (!padding.equals("valid")) {
      throw layer.refusal("padding");
    }

    // Keras has [size,channels,filters], and ONNX has [filters,channels,size].
    int channels = x.width() / groups;
    Tensor kernel = weights.next(layer, "kernel", size, channels, filters);
    Weight swapped =
        Weight.of("the kernel", kernel.reshape(size * channels, filters))
            .reordered(row -> row % size * channels + row / size)
            .transposed();
    Wire w = network.weight(layer, "kernel", swapped.values().reshape(filters, channels, size));
    Wire y =
        layer.flag("use_bias", true)
            ? x.wire().apply("Conv", attributes, w, network.weight(layer, "bias", weights, filters))
            : x.wire().apply("Conv", attributes, w);
    if (x.mask() != null) {
      network.note(layer + " ends the mask, as in Keras, so the layers after it see the padding");
    }
    boolean keepsLength = stride == 1 && (reach == 0 || !padding.equals("valid"));
    String steps = keepsLength ? x.steps() : network.builder().freshName("T_out");
    return network.activations().apply(layer, new Signal(y, x.axes(), filters, steps, null));
  }

  private static Signal timeDistributed(
      Network network, Config wrapper, Variables weights, Signal signal) {
    Config layer = wrapper.inner("layer");
    if (!STEPWISE.contains(layer.type())) {
      throw layer.unsupported("expected one of " + STEPWISE);
    }
    return apply(network, layer, weights, sequence(wrapper, signal));
  }

  private static Signal repeatVector(Network network, Config layer, Variables weights, Signal x) {
    if (x.isSequence()) {
      throw layer.invalid("its input has steps, expected [batch,features]");
    }
    int count = layer.size("n");
    Wire copies = x.wire().unsqueeze(0).apply("Expand", network.builder().ints(count, 1, 1));
    return new Signal(copies, Signal.TIME_FIRST, x.width(), Integer.toString(count), null);
  }

  private static Signal dropout(Network network, Config layer, Variables weights, Signal x) {
    float rate = layer.number("rate", 0);
    if (!(rate >= 0 && rate < 1)) {
      throw layer.refusal("rate");
    }
    return rate == 0 ? x : x.with(x.wire().apply("Dropout", network.number(rate)));
  }

  private static Signal activation(Network network, Config layer, Variables weights, Signal x) {
    return network.activations().apply(layer, x);
  }

  private static Signal batchNormalization(
      Network network, Config layer, Variables weights, Signal signal) {
    Signal x = signal.arranged(Signal.CHANNELS_FIRST);
    Map<String, Attribute> attributes = normalization(layer, x);
    return x.with(
        x.wire()
            .apply(
                "BatchNormalization",
                attributes,
                optional(network, layer, "scale", "gamma", weights, x, 1),
                optional(network, layer, "center", "beta", weights, x, 0),
                network.weight(layer, "moving_mean", weights, x.width()),
                network.weight(layer, "moving_variance", weights, x.width())));
  }

  private static Signal layerNormalization(
      Network network, Config layer, Variables weights, Signal signal) {
    Signal x = signal.featuresLast();
    Map<String, Attribute> attributes = normalization(layer, x);
    return x.with(
        x.wire()
            .apply(
                "LayerNormalization",
                attributes,
                optional(network, layer, "scale", "gamma", weights, x, 1),
                optional(network, layer, "center", "beta", weights, x, 0)));
  }

  /** Checks that a normalisation is over the features, and returns its attributes. */
  private static Map<String, Attribute> normalization(Config layer, Signal x) {
    int last = x.isSequence() && !layer.isWrapped() ? 2 : 1;
    if (layer.only("axis").filter(axis -> axis == -1 || axis == last).isEmpty()) {
      throw layer.refusal("axis");
    }
    return Map.of("epsilon", Attribute.of(layer.number("epsilon", 1e-3f)));
  }

  /** Returns a vector of weights or, if its setting is off, one that changes nothing. */
  private static Wire optional(
      Network network,
      Config layer,
      String setting,
      String name,
      Variables weights,
      Signal x,
      float neutral) {
    if (layer.flag(setting, true)) {
      return network.weight(layer, name, weights, x.width());
    }
    // The neutral vector is computed by a node, since training would take a stored one for a
    // weight.
    return network.ops().filled(network.builder().ints(x.width()), neutral, ElementType.FLOAT);
  }
}

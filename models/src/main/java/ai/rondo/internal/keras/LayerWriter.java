package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes one layer. It has the table of rules, and the rules of layers that are not recurrent. */
record LayerWriter(Network network, Config layer, Variables weights) {
  /** Adds the nodes of one layer, and reads every setting and weight that it honours. */
  private interface Rule {
    Signal apply(LayerWriter writer, Signal x);
  }

  private static final Map<String, Rule> RULES =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("SimpleRNN", LayerWriter::recurrent),
              Map.entry("GRU", LayerWriter::recurrent),
              Map.entry("LSTM", LayerWriter::recurrent),
              Map.entry("Bidirectional", LayerWriter::bidirectional),
              Map.entry("Embedding", LayerWriter::embedding),
              Map.entry("Masking", LayerWriter::masking),
              Map.entry("Conv1D", LayerWriter::convolution),
              Map.entry("Dense", LayerWriter::dense),
              Map.entry("TimeDistributed", LayerWriter::timeDistributed),
              Map.entry("RepeatVector", LayerWriter::repeatVector),
              Map.entry("Dropout", LayerWriter::dropout),
              Map.entry("Activation", LayerWriter::activation),
              Map.entry("BatchNormalization", LayerWriter::batchNormalization),
              Map.entry("LayerNormalization", LayerWriter::layerNormalization)));

  /**
   * These layers treat each time step by itself, so TimeDistributed around them changes nothing.
   */
  private static final List<String> STEPWISE =
      List.of("Dense", "Dropout", "Activation", "BatchNormalization", "LayerNormalization");

  static boolean isKnown(String type) {
    return RULES.containsKey(type) || type.equals(Network.INPUT_LAYER);
  }

  static String names() {
    return String.join(", ", RULES.keySet());
  }

  Signal write(Signal x) {
    Rule rule = RULES.get(layer.type());
    if (rule == null) {
      throw layer.unsupported("it has no place in a chain of layers");
    }
    Signal y = rule.apply(this, x);
    network.finish(layer);
    return y;
  }

  private Signal sequence(Signal x) {
    if (!x.isSequence()) {
      throw layer.unsupported("its input has no steps, expected [batch,steps,features]");
    }
    return x;
  }

  private Signal recurrent(Signal x) {
    return new RecurrentLayers(network, weights, sequence(x)).single(layer);
  }

  private Signal bidirectional(Signal x) {
    return new RecurrentLayers(network, weights, sequence(x)).bidirectional(layer);
  }

  private Signal embedding(Signal x) {
    if (!x.axes().equals(Signal.TOKENS)) {
      throw layer.unsupported("it is not the first layer");
    }
    int width = layer.size("output_dim");
    Tensor table = weights.next(layer, "embeddings", layer.size("input_dim"), width);
    Wire tokens = x.wire().transpose(1, 0);
    StepMask mask =
        layer.flag("mask_zero", false)
            ? network.mask(tokens.apply("Equal", network.graph().ints(0)), 0)
            : null;
    Wire vectors = constant("embeddings", table).apply("Gather", tokens);
    return new Signal(vectors, Signal.TIME_FIRST, width, x.steps(), mask);
  }

  private Signal masking(Signal signal) {
    Signal x = sequence(signal).arranged(Signal.TIME_FIRST);
    float value = layer.number("mask_value", 0);
    Wire equal = network.cast(x.wire().apply("Equal", network.number(value)), ElementType.FLOAT);
    Wire skipped = network.cast(network.reduce("ReduceMin", equal, 2), ElementType.BOOL);
    Wire zeroed = value == 0 ? x.wire() : skipped.apply("Where", network.number(0), x.wire());
    return new Signal(
        zeroed, x.axes(), x.width(), x.steps(), network.mask(skipped.squeeze(2), value));
  }

  private Signal dense(Signal signal) {
    Signal x = signal.featuresLast();
    int units = layer.size("units");
    Wire y = x.wire().matMul(weight("kernel", x.width(), units));
    if (layer.flag("use_bias", true)) {
      y = y.add(weight("bias", units));
    }
    return Activations.apply(network, layer, x.with(y, units));
  }

  private Signal convolution(Signal signal) {
    Signal x = sequence(signal).arranged(Signal.CHANNELS_FIRST);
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
    Wire w = constant("kernel", swapped.values().reshape(filters, channels, size));
    Wire y =
        layer.flag("use_bias", true)
            ? x.wire().apply("Conv", attributes, w, weight("bias", filters))
            : x.wire().apply("Conv", attributes, w);
    if (x.mask() != null) {
      network.note(layer + " ends the mask, as in Keras, so the layers after it see the padding");
    }
    boolean keepsLength = stride == 1 && (reach == 0 || !padding.equals("valid"));
    String steps = keepsLength ? x.steps() : network.graph().freshName("T_out");
    return Activations.apply(network, layer, new Signal(y, x.axes(), filters, steps, null));
  }

  private Signal timeDistributed(Signal signal) {
    Config inner = layer.inner("layer");
    if (!STEPWISE.contains(inner.type())) {
      throw inner.unsupported("expected one of " + STEPWISE);
    }
    return new LayerWriter(network, inner, weights).write(sequence(signal));
  }

  private Signal repeatVector(Signal x) {
    if (x.isSequence()) {
      throw layer.invalid("its input has steps, expected [batch,features]");
    }
    int count = layer.size("n");
    Wire copies = x.wire().unsqueeze(0).apply("Expand", network.graph().ints(count, 1, 1));
    return new Signal(copies, Signal.TIME_FIRST, x.width(), Integer.toString(count), null);
  }

  private Signal dropout(Signal x) {
    float rate = layer.number("rate", 0);
    if (!(rate >= 0 && rate < 1)) {
      throw layer.refusal("rate");
    }
    return rate == 0 ? x : x.with(x.wire().apply("Dropout", network.number(rate)));
  }

  private Signal activation(Signal x) {
    return Activations.apply(network, layer, x);
  }

  private Signal batchNormalization(Signal signal) {
    return normalization(signal.arranged(Signal.CHANNELS_FIRST), "moving_mean", "moving_variance");
  }

  private Signal layerNormalization(Signal signal) {
    return normalization(signal.featuresLast());
  }

  /** Normalises the features, with the operator that has the same name as the layer's class. */
  private Signal normalization(Signal x, String... statistics) {
    int last = x.isSequence() && !layer.isWrapped() ? 2 : 1;
    if (layer.only("axis").filter(axis -> axis == -1 || axis == last).isEmpty()) {
      throw layer.refusal("axis");
    }
    Attribute epsilon = Attribute.of(layer.number("epsilon", 1e-3f));
    List<Wire> operands = new ArrayList<>(List.of(x.wire()));
    operands.add(optional("scale", "gamma", x.width(), 1));
    operands.add(optional("center", "beta", x.width(), 0));
    for (String name : statistics) {
      operands.add(weight(name, x.width()));
    }
    return x.with(network.graph().op(layer.type(), Map.of("epsilon", epsilon), 1, operands).get(0));
  }

  /** Returns a vector of weights or, if its setting is off, one that changes nothing. */
  private Wire optional(String setting, String name, int size, float neutral) {
    // A node computes the neutral vector, since training would take a stored one for a weight.
    return layer.flag(setting, true)
        ? weight(name, size)
        : network.filled(network.graph().ints(size), neutral, ElementType.FLOAT);
  }

  /** Adds the layer's next weight as it is. */
  private Wire weight(String name, long... shape) {
    return constant(name, weights.next(layer, name, shape));
  }

  private Wire constant(String name, Tensor values) {
    return network.graph().constant(layer.name() + "." + name, values);
  }
}

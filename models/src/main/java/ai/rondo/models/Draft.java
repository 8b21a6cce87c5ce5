package ai.rondo.models;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.network.NetworkGraph;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A network as far as it has been written: its latest value, and the outputs that it will have. */
final class Draft {
  /** Which way through time the features of the latest value have come. */
  private enum Directions {
    FORWARD,
    /** The first half has come forward, and the second in reverse. */
    HALVES,
    MIXED
  }

  private final NetworkGraph graph;
  private final GraphBuilder builder;
  private final SequenceLayout layout;
  private final Wire lengths;
  private final Map<ValueInfo, Wire> outputs = new LinkedHashMap<>();
  private Wire value;
  private int width;
  private boolean isSequence = true;
  private Directions directions = Directions.FORWARD;

  /** Starts from a time-first sequence of this many features. */
  Draft(NetworkGraph graph, SequenceLayout layout, boolean hasLengths, Wire value, int width) {
    this.graph = graph;
    this.builder = graph.graph();
    this.layout = layout;
    this.lengths = builder.wire(hasLengths ? "lengths" : "");
    this.value = value;
    this.width = width;
  }

  NetworkGraph graph() {
    return graph;
  }

  GraphBuilder builder() {
    return builder;
  }

  /** Returns the lengths, which have no name if the network takes none. */
  Wire lengths() {
    return lengths;
  }

  /** Returns the latest value for a layer that needs it to have steps. */
  Wire sequence(String layer) {
    if (!isSequence) {
      throw new InvalidDataException(
          layer + " needs a sequence, but comes after lastStep() or summary()");
    }
    return value;
  }

  int width() {
    return width;
  }

  /** Applies a layer that treats each feature by itself. */
  void map(UnaryOperator<Wire> layer) {
    value = layer.apply(value);
  }

  void advanceByStack(Wire next, int nextWidth, int stackDirections) {
    value = next;
    width = nextWidth;
    directions = stackDirections == 2 ? Directions.HALVES : Directions.FORWARD;
  }

  /** Advances by a layer in which each feature depends on all of the last layer's. */
  private void mix(Wire next, int nextWidth) {
    value = next;
    width = nextWidth;
    directions = directions == Directions.FORWARD ? directions : Directions.MIXED;
  }

  void addLinear(Weight weight, @Nullable Weight bias) {
    String name = graph.nextName("linear");
    if (weight.columns() != width) {
      throw new InvalidDataException(
          name + ".weight is " + weight.values() + ", expected " + width + " columns");
    }
    int outputs = weight.rows();
    Wire matrix = graph.weight(name + ".weight", List.of(weight), outputs, width);
    Wire y = value.matMul(matrix.transpose(1, 0));
    if (bias != null) {
      y = y.add(builder.constant(name + ".bias", bias.values().reshape(outputs)));
    }
    mix(y, outputs);
  }

  void addCausalConvolution(int channels, int kernel, int dilation) {
    Wire timeLast = sequence("a causal convolution").transpose(1, 2, 0);
    String name = graph.nextName("conv");
    int taps = Math.multiplyExact(width, kernel);
    double bound = 1 / Math.sqrt(taps);
    Weight weight = Weight.uniform(graph.random(), bound, channels, taps);
    Weight bias = Weight.uniform(graph.random(), bound, channels, 1);
    Wire result =
        timeLast.apply(
            "Conv",
            Map.of(
                "kernel_shape", Attribute.ints(kernel),
                "dilations", Attribute.ints(dilation),
                "pads", Attribute.ints((kernel - 1L) * dilation, 0)),
            graph.weight(name + ".weight", List.of(weight), channels, width, kernel),
            builder.constant(name + ".bias", bias.values().reshape(channels)));
    mix(result.transpose(2, 0, 1), channels);
  }

  void addLayerNorm() {
    String name = graph.nextName("norm");
    float[] ones = new float[width];
    Arrays.fill(ones, 1);
    Wire gain = builder.constant(name + ".weight", Tensor.wrap(ones, width));
    Wire bias = builder.constant(name + ".bias", Tensor.zeros(ElementType.FLOAT, width));
    mix(value.apply("LayerNormalization", gain, bias), width);
  }

  void addSoftmax() {
    mix(value.apply("Softmax"), width);
  }

  /** Keeps each direction's final state. */
  void keepSummary(String layer) {
    Wire steps = sequence(layer);
    if (directions == Directions.MIXED) {
      throw new InvalidDataException(
          layer
              + " comes after a layer that mixes the two directions, expected it right after the"
              + " bidirectional stack");
    }
    keepLastPosition();
    if (directions == Directions.HALVES) {
      Wire forward = graph.slice(value, 1, 0, width / 2);
      Wire reverse = graph.slice(graph.select(steps, 0), 1, width / 2, width);
      value = graph.concat(1, List.of(forward, reverse));
    }
  }

  void keepLastPosition() {
    Wire steps = value;
    if (lengths.name().isEmpty()) {
      value = graph.select(steps, -1);
    } else {
      Wire last = graph.cast(lengths, ElementType.INT64).sub(builder.ints(1)).unsqueeze(1);
      value =
          steps.transpose(1, 0, 2).apply("GatherND", Map.of("batch_dims", Attribute.of(1)), last);
    }
    isSequence = false;
  }

  void addOutput(ValueInfo output, Wire wire) {
    outputs.put(output, wire);
  }

  void addSequenceOutput(String name, Wire sequence) {
    addOutput(layout.declare(name, width), layout.fromTimeFirst(sequence));
  }

  /**
   * Returns the model, with the latest value as its first output and the lengths as its last input.
   */
  Model finish() {
    if (!lengths.name().isEmpty()) {
      builder.input(ValueInfo.tensor(lengths.name(), ElementType.INT32, "N"));
    }
    if (isSequence) {
      builder.output(layout.fromTimeFirst(value), layout.declare("output", width));
    } else {
      builder.output(
          value, ValueInfo.tensor("output", ElementType.FLOAT, "N", Integer.toString(width)));
    }
    outputs.forEach((output, wire) -> builder.output(wire, output));
    return graph.finish();
  }
}

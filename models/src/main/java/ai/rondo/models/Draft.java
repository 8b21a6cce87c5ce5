package ai.rondo.models;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.network.NetworkGraph;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.ElementType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A network as far as it has been written: its latest value, and the outputs that it will have. */
final class Draft {
  private final NetworkGraph graph;
  private final SequenceLayout layout;
  private final Wire lengths;
  private final Map<ValueInfo, Wire> outputs = new LinkedHashMap<>();
  private Wire value;
  private int width;
  private boolean isSequence = true;

  /** Starts from a time-first sequence of this many features. */
  Draft(NetworkGraph graph, SequenceLayout layout, boolean hasLengths, Wire value, int width) {
    this.graph = graph;
    this.layout = layout;
    this.lengths = graph.builder().wire(hasLengths ? "lengths" : "");
    this.value = value;
    this.width = width;
  }

  NetworkGraph graph() {
    return graph;
  }

  /** Returns the lengths, which have no name if the network takes none. */
  Wire lengths() {
    return lengths;
  }

  Wire value() {
    return value;
  }

  /** Returns the latest value for a layer that needs it to have steps. */
  Wire sequence(String layer) {
    if (!isSequence) {
      throw new InvalidDataException(layer + " needs a sequence, but comes after lastStep()");
    }
    return value;
  }

  int width() {
    return width;
  }

  void advance(Wire next, int nextWidth) {
    value = next;
    width = nextWidth;
  }

  void addLinear(Weight weight, @Nullable Weight bias) {
    String name = graph.nextName("linear");
    if (weight.columns() != width) {
      throw new InvalidDataException(
          name + ".weight is " + weight.values() + ", expected " + width + " columns");
    }
    Wire product =
        value.matMul(
            graph.weight(name + ".weight", List.of(weight), weight.rows(), width).transpose(1, 0));
    advance(
        bias == null
            ? product
            : product.add(
                graph.builder().constant(name + ".bias", bias.values().reshape(weight.rows()))),
        weight.rows());
  }

  void keepLastStep() {
    Wire steps = sequence("lastStep()");
    Emitter ops = graph.ops();
    if (lengths.name().isEmpty()) {
      value = ops.select(steps, -1);
    } else {
      Wire last = ops.cast(lengths, ElementType.INT64).sub(graph.builder().ints(1)).unsqueeze(1);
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
    GraphBuilder builder = graph.builder();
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

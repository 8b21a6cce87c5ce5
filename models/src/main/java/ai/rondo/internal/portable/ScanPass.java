package ai.rondo.internal.portable;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One direction of a recurrent node as a Scan over time-first data: the handling of directions,
 * layouts, lengths and initial states that the forms share. Padding leaves the states alone, so a
 * reverse pass starts at each row's own end.
 */
final class ScanPass extends Emitter {
  /** A node's settings for going through a sequence, and the type in which it is computed. */
  record Walk(ElementType type, String direction, boolean batchFirst, int lengthsInput) {
    static Walk of(Node node, Attributes attributes, ElementType type) {
      return new Walk(
          type,
          attributes.getChoice("direction", "forward", "reverse", "bidirectional"),
          attributes.getFlag("layout"),
          Recurrence.lengthsInput(node));
    }

    int directions() {
      return direction.equals("bidirectional") ? 2 : 1;
    }
  }

  /** The node's first input, [T,N,I]. */
  final Wire x;

  /** The index of this direction. */
  final int d;

  private final Walk walk;
  private final List<Wire> inputs;

  private ScanPass(Walk walk, GraphBuilder builder, List<Wire> inputs, Wire x, int d) {
    super(builder);
    this.walk = walk;
    this.inputs = inputs;
    this.x = x;
    this.d = d;
  }

  /**
   * Writes each direction, and joins their results in the node's layout.
   *
   * @param direction gives each output of one direction, as [T,N,size] or as [N,size]
   * @param everyStep for each output, whether it has steps
   */
  static List<Wire> writeAll(
      Walk walk,
      GraphBuilder builder,
      List<Wire> inputs,
      Function<ScanPass, List<Wire>> direction,
      boolean... everyStep) {
    Wire x = walk.batchFirst ? inputs.get(0).transpose(1, 0, 2) : inputs.get(0);
    List<List<Wire>> passes = new ArrayList<>();
    for (int d = 0; d < walk.directions(); d++) {
      passes.add(direction.apply(new ScanPass(walk, builder, inputs, x, d)));
    }
    List<Wire> outputs = new ArrayList<>();
    for (boolean hasSteps : everyStep) {
      int output = outputs.size();
      int axis = hasSteps ? 1 : 0;
      Wire joined =
          new Emitter(builder)
              .concat(axis, passes.stream().map(pass -> pass.get(output).unsqueeze(axis)).toList());
      if (walk.batchFirst) {
        joined = hasSteps ? joined.transpose(2, 0, 1, 3) : joined.transpose(1, 0, 2);
      }
      outputs.add(joined);
    }
    return outputs;
  }

  /** Returns the value of an attribute that gives a state's size. */
  static int size(String attribute, long value) {
    if (value <= 0 || value > Integer.MAX_VALUE / 8) {
      throw new InvalidModelException(attribute + " is " + value + ", expected a positive size");
    }
    return (int) value;
  }

  boolean has(int input) {
    return input < inputs.size() && !inputs.get(input).name().isEmpty();
  }

  Wire input(int input) {
    return inputs.get(input);
  }

  /** Returns this direction's part of a weight. */
  Wire weight(int input) {
    return select(inputs.get(input), d);
  }

  Wire number(double value) {
    return scalar(value, walk.type);
  }

  /** Returns this direction's initial state [N,size], which is zeros if it is omitted. */
  Wire initial(int input, int size) {
    if (has(input)) {
      return select(walk.batchFirst ? input(input).transpose(1, 0, 2) : input(input), d);
    }
    return filled(concat(0, List.of(dimension(x, 1), graph().ints(size))), 0, walk.type);
  }

  /** Returns results [T,N,size] with zeros in the padding. */
  Wire withoutPadding(Wire results) {
    return has(walk.lengthsInput) ? valid().apply("Where", results, number(0)) : results;
  }

  /** Returns a last state [N,size] with zeros in the rows that have no steps. */
  Wire finalState(Wire state) {
    Wire steps = has(walk.lengthsInput) ? lengths() : dimension(x, 0);
    return scalar(0, ElementType.INT64).apply("Less", steps).apply("Where", state, number(0));
  }

  /** Returns bool [T,N,1], which is false in the padding. */
  private Wire valid() {
    return indices(x).unsqueeze(1, 2).apply("Less", lengths());
  }

  private Wire lengths() {
    return cast(input(walk.lengthsInput), ElementType.INT64).unsqueeze(1);
  }

  /** onnxruntime needs the rank of each of a step's values. */
  private static ValueInfo rows(String name, ElementType type, int size) {
    return ValueInfo.of(
        name, new ValueType.OfTensor(type, List.of(Dimension.of(""), Dimension.of(size))));
  }

  /** The body of the Scan. Its states are added first, then its slices, and then its results. */
  final class Body {
    final GraphBuilder graph = graph().subgraph("step");
    private final List<Wire> operands = new ArrayList<>();
    private final List<Wire> states = new ArrayList<>();
    private final List<Integer> sizes = new ArrayList<>();

    /** Adds a state [N,size], and returns its value before the step. */
    Wire state(Wire initial, int size) {
      Wire before = slice(initial, size);
      states.add(before);
      sizes.add(size);
      return before;
    }

    /** Adds a sequence [T,N,size], and returns its step. */
    Wire slice(Wire sequence, int size) {
      return add(sequence, walk.type, size);
    }

    private Wire add(Wire operand, ElementType type, int size) {
      operands.add(operand);
      return graph.input(rows(graph.freshName("step_input"), type, size));
    }

    /**
     * Adds the Scan, and returns the last value of each state and then every step of each result.
     *
     * @param next each state after the step
     * @param results values of the size of the first state
     */
    List<Wire> scan(List<Wire> next, List<Wire> results) {
      List<Wire> outputs = new ArrayList<>(next);
      if (has(walk.lengthsInput)) {
        Wire valid = add(valid(), ElementType.BOOL, 1);
        for (int i = 0; i < next.size(); i++) {
          outputs.set(i, valid.apply("Where", next.get(i), states.get(i)));
        }
      }
      results.forEach(result -> outputs.add(result.apply("Identity")));
      for (int i = 0; i < outputs.size(); i++) {
        int size = sizes.get(i < next.size() ? i : 0);
        graph.output(outputs.get(i), rows(outputs.get(i).name(), walk.type, size));
      }
      int slices = operands.size() - states.size();
      long backward = d == 1 || walk.direction.equals("reverse") ? 1 : 0;
      Map<String, Attribute> attributes =
          Map.of(
              "body",
              Attribute.of(graph.build()),
              "num_scan_inputs",
              Attribute.of(slices),
              "scan_input_directions",
              new Attribute.Ints(Collections.nCopies(slices, backward)),
              "scan_output_directions",
              new Attribute.Ints(Collections.nCopies(results.size(), backward)));
      return graph().op("Scan", attributes, outputs.size(), operands);
    }
  }
}

package ai.rondo.internal.graph;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The ports of a Loop or a Scan. Both hand some values from one trip to the next and stack others,
 * and a Scan also takes a slice of some inputs on each trip.
 *
 * @param node the node
 * @param body its body
 * @param carriedCount the number of values that go from trip to trip
 */
public record Iteration(Node node, Graph body, int carriedCount) {
  /**
   * A value that goes from trip to trip.
   *
   * @param input its position among the inputs, of both the node and the body
   * @param output its position among the node's outputs
   * @param initial its value before the first trip
   * @param before the body's name for it at the start of a trip
   * @param after the body's name for it at the end of a trip
   */
  public record Carried(int input, int output, String initial, String before, String after) {}

  /**
   * A tensor with one slice for each trip.
   *
   * @param position its position among the node's inputs or outputs
   * @param whole its name outside the body
   * @param slice the body's name for one slice
   * @param axis the axis of the slices
   * @param reversed whether the first trip has the last slice
   */
  public record Sliced(int position, String whole, String slice, long axis, boolean reversed) {}

  /**
   * Reads a node's ports. There are none unless it is a Loop or a Scan whose body fits it, and none
   * for the Scan of opset 8, whose values all have a batch axis that the body doesn't see.
   */
  public static Optional<Iteration> of(Node node, int opset) {
    boolean loop = node.operator().equals("Loop");
    if (!(loop || (node.operator().equals("Scan") && opset >= 9))
        || !(node.attributes().get("body") instanceof Attribute.Body body)) {
      return Optional.empty();
    }
    int inputs = Math.max(node.inputs().size(), loop ? 2 : 0);
    long carried = inputs - (loop ? 2 : Nodes.integer(node, "num_scan_inputs", 0));
    boolean fits =
        carried >= 0
            && carried <= inputs
            && body.value().inputs().size() >= inputs
            && body.value().outputs().size()
                == Math.max(node.outputs().size(), carried) + (loop ? 1 : 0);
    return fits ? Optional.of(new Iteration(node, body.value(), (int) carried)) : Optional.empty();
  }

  /** Returns the values that go from trip to trip. */
  public List<Carried> carried() {
    List<Carried> values = new ArrayList<>();
    for (int i = 0; i < carriedCount; i++) {
      int input = firstInput() + i;
      values.add(new Carried(input, i, node.input(input), bodyInput(input), bodyOutput(i)));
    }
    return values;
  }

  /**
   * Returns the carried values that the body only hands on, by each name that it has for them: the
   * one at the start of a trip, and those that Identity nodes give. Its nodes must be in order.
   */
  public Map<String, Carried> unchanged() {
    Map<String, Carried> byName = new HashMap<>();
    for (Carried value : carried()) {
      byName.put(value.before(), value);
    }
    for (Node inner : body.nodes()) {
      Carried value = byName.get(inner.input(0));
      if (value != null && inner.operator().equals("Identity")) {
        byName.put(inner.output(0), value);
      }
    }
    Map<String, Carried> unchanged = new HashMap<>(byName);
    unchanged.values().removeIf(value -> !value.equals(byName.get(value.after())));
    return unchanged;
  }

  /** Returns the inputs that each trip takes a slice of. */
  public List<Sliced> scanned() {
    List<Sliced> values = new ArrayList<>();
    for (int i = firstInput() + carriedCount; i < node.inputs().size(); i++) {
      values.add(sliced("scan_input", values.size(), i, node.input(i), bodyInput(i)));
    }
    return values;
  }

  /** Returns the outputs that each trip gives a slice of. */
  public List<Sliced> stacked() {
    List<Sliced> values = new ArrayList<>();
    for (int i = carriedCount; i < node.outputs().size(); i++) {
      values.add(sliced("scan_output", values.size(), i, node.output(i), bodyOutput(i)));
    }
    return values;
  }

  /** Returns the iteration with another body, which has the same ports. */
  public Iteration withBody(Graph changed) {
    return new Iteration(node.withAttribute("body", Attribute.of(changed)), changed, carriedCount);
  }

  /**
   * Returns the iteration with one more carried value, after the others.
   *
   * @param before the body's name for it at the start of a trip
   * @param after the body's name for it at the end, which the body must define
   * @param last its name after the last trip, or {@code ""}
   */
  public Iteration carrying(String initial, String before, String after, String last) {
    int input = firstInput() + carriedCount;
    int output = firstBodyOutput() + carriedCount;
    Graph grown =
        body.withInputs(inserted(body.inputs(), input, ValueInfo.undeclared(before)))
            .withOutputs(inserted(body.outputs(), output, ValueInfo.undeclared(after)));
    Node wider =
        node.withInputs(inserted(Nodes.padded(node.inputs(), input), input, initial))
            .withOutputs(inserted(Nodes.padded(node.outputs(), carriedCount), carriedCount, last));
    return new Iteration(wider, body, carriedCount + 1).withBody(grown);
  }

  /** As the other {@code carrying}, given a new node that computes it from its first input. */
  public Iteration carrying(String initial, Node step, String last) {
    return withBody(body.withNodes(inserted(body.nodes(), body.nodes().size(), step)))
        .carrying(initial, step.input(0), step.output(0), last);
  }

  /** Returns the iteration with a name for a carried value after the last trip. */
  public Iteration naming(Carried value, String last) {
    List<String> outputs = Nodes.padded(node.outputs(), carriedCount);
    outputs.set(value.output(), last);
    return new Iteration(node.withOutputs(outputs), body, carriedCount);
  }

  /** A Loop's first inputs are its count and its condition. */
  private int firstInput() {
    return node.operator().equals("Loop") ? 2 : 0;
  }

  /** The first output of a Loop's body is its condition. */
  private int firstBodyOutput() {
    return node.operator().equals("Loop") ? 1 : 0;
  }

  private String bodyInput(int position) {
    return body.inputs().get(position).name();
  }

  private String bodyOutput(int position) {
    return body.outputs().get(firstBodyOutput() + position).name();
  }

  private Sliced sliced(String side, int number, int position, String whole, String slice) {
    List<Long> axes = Nodes.integers(node, side + "_axes");
    List<Long> directions = Nodes.integers(node, side + "_directions");
    return new Sliced(
        position,
        whole,
        slice,
        number < axes.size() ? axes.get(number) : 0,
        number < directions.size() && directions.get(number) != 0);
  }

  private static <T> List<T> inserted(List<T> items, int position, T item) {
    List<T> longer = new ArrayList<>(items);
    longer.add(position, item);
    return longer;
  }
}

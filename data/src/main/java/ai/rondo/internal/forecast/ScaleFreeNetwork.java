package ai.rondo.internal.forecast;

import ai.rondo.data.Windowing;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Renaming;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Wraps a recurrent network so that it works in any units and at any level:
 *
 * <pre>
 * m = mean of each column over the window
 * s = its standard deviation, and a little more
 * z = (input − m) / s
 * output = (network(z) + A · z) · s + m
 * </pre>
 *
 * <p>A is [horizon, window], serves every target, and starts by repeating the last value. It learns
 * to copy a season, which a recurrent layer is slow to learn, and leaves the network the rest.
 *
 * <p>No constant in the graph comes from the data, so the same weights serve data in other units.
 */
public final class ScaleFreeNetwork {
  /** Adam's learning rate for a new model. */
  public static final double LEARNING_RATE = 0.01;

  /** The limit on the norm of a new model's gradients. */
  public static final double CLIP_NORM = 1;

  /** In a constant window, this share of the mean keeps its rounding error from being magnified. */
  private static final float RELATIVE_FLOOR = 1e-5f;

  /** In a window of zeros, this keeps 0 from being divided by 0. */
  private static final float ABSOLUTE_FLOOR = 1e-30f;

  private static final String PREFIX = "scaling.";
  private static final Map<String, Attribute> OVER_TIME = Map.of("axes", Attribute.ints(1));
  private static final Map<String, Attribute> BY_COLUMN = Map.of("axis", Attribute.of(2));

  private final List<Node> nodes = new ArrayList<>();
  private final Map<String, Tensor> constants = new LinkedHashMap<>();

  private ScaleFreeNetwork() {}

  /** Returns the model, with seeded weights. */
  public static Model build(RecurrentStack stack, Windowing windowing, long seed) {
    if (!windowing.columns().containsAll(windowing.targets())) {
      throw new InvalidDataException(
          "the targets are "
              + windowing.targets()
              + ", expected some of the columns that the model sees, "
              + windowing.columns());
    }
    Model network =
        NetworkBuilder.features(windowing.columns().size())
            .layout(SequenceLayout.BATCH_FIRST)
            .recurrent(stack)
            .summary()
            .linear(Math.multiplyExact(windowing.horizon(), windowing.targets().size()))
            .seed(seed)
            .build();
    Metadata metadata = network.metadata();
    return network
        .withGraph(new ScaleFreeNetwork().wrap(network.graph(), windowing))
        .withMetadata(
            new Metadata(
                metadata.producerName(),
                metadata.producerVersion(),
                "Forecasts a time series, in the data's own units.",
                Properties.write(windowing)));
  }

  /** Divides each column of a table by its standard deviation, or by its size if it is constant. */
  public static Tensor inUnitsOfSpread(Tensor table) {
    double[] values = table.toDoubleArray();
    int width = table.shape()[1];
    for (int column = 0; column < width; column++) {
      int[] cells = IntStream.iterate(column, at -> at < values.length, at -> at + width).toArray();
      double mean = IntStream.of(cells).mapToDouble(at -> values[at]).average().orElse(0);
      double variance =
          IntStream.of(cells).mapToDouble(at -> Math.pow(values[at] - mean, 2)).average().orElse(0);
      double spread = Math.sqrt(variance) + RELATIVE_FLOOR * Math.abs(mean) + ABSOLUTE_FLOOR;
      IntStream.of(cells).forEach(at -> values[at] /= spread);
    }
    return Tensor.wrap(values, table.shape());
  }

  private Graph wrap(Graph network, Windowing windowing) {
    String mean = node("ReduceMean", "mean", OVER_TIME, "input");
    String centred = node("Sub", "centred", "input", mean);
    String variance =
        node("ReduceMean", "variance", OVER_TIME, node("Mul", "squares", centred, centred));
    String floor =
        node("Mul", "floor", node("Abs", "level", mean), scalar("share", RELATIVE_FLOOR));
    String spread = node("Add", "spread", node("Sqrt", "deviation", variance), floor);
    String divisor = node("Add", "divisor", spread, scalar("least", ABSOLUTE_FLOOR));
    String scaled = node("Div", "input", centred, divisor);
    Map<String, String> ports = Map.of("input", scaled, "output", PREFIX + "output");
    for (Node node : network.nodes()) {
      nodes.add(
          node.withInputs(Renaming.of(node.inputs(), ports))
              .withOutputs(Renaming.of(node.outputs(), ports)));
    }
    int count = windowing.targets().size();
    String targets =
        constant(
            "targets",
            Tensor.wrap(
                windowing.targets().stream().mapToLong(windowing.columns()::indexOf).toArray(),
                count));
    String shape = constant("shape", Tensor.of(new long[] {0, windowing.horizon(), count}, 3));
    constants.put("shortcut.weight", repeatingTheLast(windowing));
    String shortcut =
        node(
            "MatMul",
            "shortcut",
            "shortcut.weight",
            node("Gather", "past", BY_COLUMN, scaled, targets));
    String changes =
        node(
            "Mul",
            "changes",
            node("Add", "sum", node("Reshape", "steps", PREFIX + "output", shape), shortcut),
            node("Gather", "target_spread", BY_COLUMN, spread, targets));
    nodes.add(
        Node.of(
            "Add",
            List.of(changes, node("Gather", "target_mean", BY_COLUMN, mean, targets)),
            List.of("output")));
    constants.putAll(network.initializers());
    return network
        .withNodes(nodes)
        .withInitializers(constants)
        .withInputs(withFirst(network.inputs(), windowing.window(), windowing.columns().size()))
        .withOutputs(withFirst(network.outputs(), windowing.horizon(), count));
  }

  private static Tensor repeatingTheLast(Windowing windowing) {
    float[] weights = new float[Math.multiplyExact(windowing.horizon(), windowing.window())];
    for (int step = 1; step <= windowing.horizon(); step++) {
      weights[step * windowing.window() - 1] = 1;
    }
    return Tensor.wrap(weights, windowing.horizon(), windowing.window());
  }

  /** Declares the first port as [N, steps, columns]. */
  private static List<ValueInfo> withFirst(List<ValueInfo> ports, int steps, int columns) {
    List<ValueInfo> all = new ArrayList<>(ports);
    all.set(
        0,
        ValueInfo.tensor(
            ports.get(0).name(),
            ElementType.FLOAT,
            "N",
            Integer.toString(steps),
            Integer.toString(columns)));
    return all;
  }

  private String node(String operator, String result, String... inputs) {
    return node(operator, result, Map.of(), inputs);
  }

  private String node(
      String operator, String result, Map<String, Attribute> attributes, String... inputs) {
    nodes.add(
        Node.of(operator, List.of(inputs), List.of(PREFIX + result)).withAttributes(attributes));
    return PREFIX + result;
  }

  private String scalar(String name, float value) {
    return constant(name, Tensor.of(new float[] {value}));
  }

  private String constant(String name, Tensor value) {
    constants.put(PREFIX + name, value);
    return PREFIX + name;
  }
}

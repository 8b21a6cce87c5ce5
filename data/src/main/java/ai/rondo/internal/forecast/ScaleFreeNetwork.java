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
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Wraps a recurrent network so that it works in any units and at any level:
 *
 * <pre>
 * m = each column's mean over the window's last season
 * s = its mean change from row to row and from season to season
 * z = (input − m) / s
 * steps, gates = network(z)
 * output = (last z + Σ gates · rules(z) + steps + A · z) · s + m
 * </pre>
 *
 * <p>The {@link #rules} are the parts of a classical forecast, and the network says how much of
 * each suits a window. That takes far less data than learning to copy a season. A is [horizon,
 * window].
 *
 * <p>Every value is [N, rows, columns]. No number in the graph comes from the data, so the same
 * weights serve data in other units.
 */
public final class ScaleFreeNetwork {
  /**
   * In a constant window, this share of the level keeps its rounding error from being magnified.
   */
  private static final float RELATIVE_FLOOR = 1e-5f;

  /** In a window of zeros, this keeps 0 from being divided by 0. */
  private static final float ABSOLUTE_FLOOR = 1e-30f;

  /** A seasonal pattern whose mean square in z is below this is too faint to show its growth. */
  private static final float FAINT_PATTERN = 0.1f;

  /** The recurrent layers read this many last rows; the rules and A read the whole window. */
  private static final int RECURRENT_ROWS = 32;

  /** These factors let the many weights of the steps and of A learn more slowly than the gates. */
  private static final float STEPS_RATE = 0.3f;

  private static final float SHORTCUT_RATE = 0.03f;

  private static final int RULES = 7;
  private static final String PREFIX = "scaling.";

  private final List<Node> nodes = new ArrayList<>();
  private final Map<String, Tensor> constants = new LinkedHashMap<>();
  private final Windowing windowing;
  private final int window;
  private final int horizon;
  private final int season;

  private ScaleFreeNetwork(Windowing windowing) {
    this.windowing = windowing;
    window = windowing.window();
    horizon = windowing.horizon();
    season = windowing.season() <= window ? Math.max(windowing.season(), 1) : 1;
  }

  /**
   * Returns the model, with seeded weights. Untrained, it repeats the last value and the season.
   *
   * @param neverNegative the targets that are not forecast below 0 from a window that is not
   */
  public static Model build(
      RecurrentStack stack, Windowing windowing, Set<String> neverNegative, long seed) {
    if (!windowing.columns().containsAll(windowing.targets())) {
      throw new InvalidDataException(
          "the targets are %s, expected some of the columns that the model sees, %s"
              .formatted(windowing.targets(), windowing.columns()));
    }
    NetworkBuilder builder =
        NetworkBuilder.features(3 * windowing.columns().size())
            .layout(SequenceLayout.BATCH_FIRST)
            .recurrent(stack)
            .summary()
            .seed(seed);
    Map<String, Tensor> recurrent = builder.build().graph().initializers();
    Model network =
        builder
            .linear(Math.multiplyExact(windowing.horizon() + RULES, windowing.targets().size()))
            .build();
    ScaleFreeNetwork wrapper = new ScaleFreeNetwork(windowing);
    network
        .graph()
        .initializers()
        .forEach(
            (name, value) ->
                wrapper.constants.put(
                    name,
                    recurrent.containsKey(name) || !value.type().isFloatingPoint()
                        ? value
                        : Tensor.wrap(new float[value.size()], value.shape())));
    Metadata metadata = network.metadata();
    return network
        .withGraph(wrapper.wrap(network.graph(), neverNegative))
        .withMetadata(
            new Metadata(
                metadata.producerName(),
                metadata.producerVersion(),
                "Forecasts a time series, in the data's own units.",
                Properties.BUILT.write(windowing)));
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

  private Graph wrap(Graph network, Set<String> neverNegative) {
    String level = mean(rows("input", season, t -> window - season + t));
    String size = op("Abs", mean("input"));
    String spread =
        op("Add", times(op("Add", change(1), change(season)), 0.5f), times(size, RELATIVE_FLOOR));
    String divisor = op("Add", spread, scalar(ABSOLUTE_FLOOR));
    String z = op("Div", op("Sub", "input", level), divisor);

    // Beside z, the network reads its change over a season, and how large s is beside the level.
    int read = Math.min(window, RECURRENT_ROWS);
    IntUnaryOperator recent = t -> window - read + t;
    String now = rows(z, read, recent);
    String before = rows(z, read, recent.andThen(t -> t < season ? t : t - season));
    String share = rows(op("Div", times(divisor, 2), op("Add", divisor, size)), read, t -> 0);
    String features = along("Concat", 2, now, op("Sub", now, before), share);
    Map<String, String> ports = Map.of("input", features, "output", PREFIX + "output");
    for (Node node : network.nodes()) {
      nodes.add(
          node.withInputs(Renaming.of(node.inputs(), ports))
              .withOutputs(Renaming.of(node.outputs(), ports)));
    }

    int count = windowing.targets().size();
    String head = reshape(PREFIX + "output", 0, horizon + RULES, count);
    String y = targets(z);
    constants.put(
        "shortcut.weight",
        Tensor.wrap(new float[Math.multiplyExact(horizon, window)], horizon, window));
    String sum = op("Add", row(y, window - 1), times(rows(head, horizon, h -> h), STEPS_RATE));
    sum = op("Add", sum, times(op("MatMul", "shortcut.weight", y), SHORTCUT_RATE));
    List<String> rules = rules(y);
    sum = op("Add", sum, rules.get(0));
    for (int i = 0; i < RULES; i++) {
      sum = op("Add", sum, op("Mul", row(head, horizon + i), rules.get(i)));
    }
    String forecast = op("Add", op("Mul", sum, targets(spread)), targets(level));

    long[] floored =
        windowing.targets().stream()
            .mapToLong(name -> neverNegative.contains(name) ? 1 : 0)
            .toArray();
    String lowest = node("ReduceMin", Map.of("axes", Attribute.ints(1)), targets("input"));
    String stays =
        op(
            "And",
            constant(Tensor.wrap(floored, count).cast(ElementType.BOOL)),
            op("Not", op("Less", lowest, scalar(0))));
    nodes.add(Node.of("Where", List.of(stays, op("Relu", forecast), forecast), List.of("output")));
    return network
        .withNodes(nodes)
        .withInitializers(constants)
        .withInputs(withFirst(network.inputs(), window, windowing.columns().size()))
        .withOutputs(withFirst(network.outputs(), horizon, count));
  }

  /**
   * Returns what each rule would add to the last value, from the window's whole seasons: the mean
   * seasonal pattern; the last season's departure from it; the pattern's growth; the trend; and the
   * way from the last value to its level, smoothed lightly, strongly and over the whole window.
   */
  private List<String> rules(String window) {
    int seasons = this.window / season;
    int length = seasons * season;
    String y = rows(window, length, t -> this.window - length + t);
    // The last season's mean is 0.
    String slope = times(mean(rows(y, season, t -> t)), -1f / Math.max(1, length - season));
    String folded =
        reshape(op("Sub", y, op("Mul", slope, numbers(length, t -> t))), 0, seasons, season, -1);
    String patterns =
        op("Sub", folded, node("ReduceMean", Map.of("axes", Attribute.ints(2)), folded));
    String usual = reshape(mean(patterns), 0, season, -1);
    String latest = reshape(row(patterns, seasons - 1), 0, season, -1);
    String adjusted = op("Sub", y, rows(usual, length, t -> t % season));
    String departures = op("Sub", adjusted, row(adjusted, length - 1));
    String ages = numbers(length, t -> length - 1 - t);
    List<String> rules = new ArrayList<>();
    rules.add(op("Sub", rows(usual, horizon, h -> h % season), row(usual, season - 1)));
    rules.add(rows(op("Sub", latest, usual), horizon, h -> h % season));
    rules.add(swelling(usual, op("Sub", latest, reshape(row(patterns, 0), 0, season, -1)), length));
    rules.add(op("Mul", slope, numbers(horizon, h -> h + 1)));
    for (float alpha : new float[] {0.5f, 0.2f}) {
      String weights = times(op("Pow", scalar(1 - alpha), ages), alpha * length);
      rules.add(mean(op("Mul", departures, weights)));
    }
    rules.add(mean(departures));
    return rules;
  }

  /**
   * Returns what the usual pattern adds if it goes on growing, as the seasons of a growing business
   * do.
   *
   * @param gain the last season's pattern less the first's
   * @param length the rows of the whole seasons, in whose middle the pattern has its usual size
   */
  private String swelling(String usual, String gain, int length) {
    String energy = op("Add", mean(op("Mul", usual, usual)), scalar(FAINT_PATTERN));
    String perHalfRow =
        times(
            op("Div", mean(op("Mul", gain, usual)), energy),
            0.5f / Math.max(season, length - season));
    String ahead =
        op("Mul", rows(usual, horizon, h -> h % season), numbers(horizon, h -> length + 1 + 2 * h));
    return op("Mul", perHalfRow, op("Sub", ahead, times(row(usual, season - 1), length - 1)));
  }

  /**
   * Returns the mean size of the input's change over a lag, or over a row if the window is shorter.
   */
  private String change(int wanted) {
    int lag = wanted < window ? wanted : Math.min(1, window - 1);
    return mean(
        op(
            "Abs",
            op(
                "Sub",
                rows("input", window - lag, t -> t + lag),
                rows("input", window - lag, t -> t))));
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

  private String targets(String x) {
    return along(
        "Gather",
        2,
        x,
        integers(
            windowing.targets().size(),
            i -> windowing.columns().indexOf(windowing.targets().get(i))));
  }

  /** Returns {@code count} rows, of which the t-th is row {@code source(t)} of x. */
  private String rows(String x, int count, IntUnaryOperator source) {
    return along("Gather", 1, x, integers(count, source));
  }

  private String row(String x, int row) {
    return rows(x, 1, t -> row);
  }

  private String mean(String x) {
    return node("ReduceMean", Map.of("axes", Attribute.ints(1)), x);
  }

  private String times(String x, float factor) {
    return op("Mul", x, scalar(factor));
  }

  private String reshape(String x, long... shape) {
    return op("Reshape", x, constant(Tensor.wrap(shape, shape.length)));
  }

  /** Returns [count, 1]. It is stored as integers, which no trainer takes for weights. */
  private String numbers(int count, IntUnaryOperator value) {
    Map<String, Attribute> toFloat = Map.of("to", Attribute.of(ElementType.FLOAT.onnxCode()));
    return node("Cast", toFloat, reshape(integers(count, value), count, 1));
  }

  private String integers(int count, IntUnaryOperator value) {
    return constant(
        Tensor.wrap(IntStream.range(0, count).map(value).asLongStream().toArray(), count));
  }

  private String scalar(float value) {
    return constant(Tensor.of(new float[] {value}));
  }

  private String constant(Tensor value) {
    String name = PREFIX + "constant" + constants.size();
    constants.put(name, value);
    return name;
  }

  private String along(String operator, int axis, String... inputs) {
    return node(operator, Map.of("axis", Attribute.of(axis)), inputs);
  }

  private String op(String operator, String... inputs) {
    return node(operator, Map.of(), inputs);
  }

  private String node(String operator, Map<String, Attribute> attributes, String... inputs) {
    String result = PREFIX + operator + nodes.size();
    nodes.add(Node.of(operator, List.of(inputs), List.of(result)).withAttributes(attributes));
    return result;
  }
}

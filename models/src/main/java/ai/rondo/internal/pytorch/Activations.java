package ai.rondo.internal.pytorch;

import static java.util.Map.entry;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.network.NetworkGraph;
import ai.rondo.tensor.ElementType;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The activations of torch.nn, by their names in torch.nn.functional. */
final class Activations {
  /** An operator with one setting, and PyTorch's default for it. */
  private record Adjustable(String operator, String attribute, float usual) {}

  private static final Map<String, Adjustable> ADJUSTABLE =
      Map.of(
          "leaky_relu", new Adjustable("LeakyRelu", "alpha", 0.01f),
          "elu", new Adjustable("Elu", "alpha", 1),
          "celu", new Adjustable("Celu", "alpha", 1),
          "hardshrink", new Adjustable("Shrink", "lambd", 0.5f));

  private static final Map<String, Head.SameWidth> FIXED =
      Map.ofEntries(
          entry("none", (graph, x) -> x),
          entry("identity", (graph, x) -> x),
          entry("relu", (graph, x) -> x.apply("Relu")),
          entry("relu6", (graph, x) -> x.apply("Clip", number(graph, 0), number(graph, 6))),
          entry("hardtanh", (graph, x) -> x.apply("Clip", number(graph, -1), number(graph, 1))),
          entry("tanh", (graph, x) -> x.tanh()),
          entry("tanhshrink", (graph, x) -> x.sub(x.tanh())),
          entry("sigmoid", (graph, x) -> x.sigmoid()),
          entry("logsigmoid", (graph, x) -> x.apply("Neg").apply("Softplus").apply("Neg")),
          entry(
              "hardsigmoid",
              (graph, x) -> x.apply("HardSigmoid", Map.of("alpha", Attribute.of(1f / 6)))),
          entry("hardswish", (graph, x) -> x.apply("HardSwish")),
          entry("silu", (graph, x) -> x.mul(x.sigmoid())),
          entry("mish", (graph, x) -> x.mul(x.apply("Softplus").tanh())),
          entry("selu", (graph, x) -> x.apply("Selu")),
          entry(
              "gelu",
              (graph, x) -> gelu(graph, x, x.div(number(graph, Math.sqrt(2))).apply("Erf"))),
          entry("gelu_tanh", Activations::approximateGelu),
          entry("softplus", (graph, x) -> x.apply("Softplus")),
          entry("softsign", (graph, x) -> x.apply("Softsign")),
          entry("softmax", (graph, x) -> x.apply("Softmax")),
          entry("softmin", (graph, x) -> x.apply("Neg").apply("Softmax")),
          entry("log_softmax", (graph, x) -> x.apply("LogSoftmax")));

  private Activations() {}

  /**
   * Returns the activation of a name, which may also be spelled like its class: {@code LeakyReLU}.
   *
   * @param setting the number that followed the name, such as the slope of {@code leaky_relu}
   */
  static Optional<Head.SameWidth> named(String name, Optional<Float> setting) {
    Optional<Head.SameWidth> fixed = find(FIXED, name);
    if (fixed.isPresent() && setting.isPresent()) {
      throw new InvalidDataException(
          name
              + " takes no number, unlike "
              + String.join(", ", new TreeSet<>(ADJUSTABLE.keySet())));
    }
    return fixed.or(() -> find(ADJUSTABLE, name).map(kind -> adjusted(kind, setting)));
  }

  /** Returns all the names, for a message. */
  static String names() {
    return Stream.concat(FIXED.keySet().stream(), ADJUSTABLE.keySet().stream())
        .sorted()
        .collect(Collectors.joining(", "));
  }

  private static <T> Optional<T> find(Map<String, T> table, String name) {
    return table.entrySet().stream()
        .filter(row -> row.getKey().replace("_", "").equalsIgnoreCase(name.replace("_", "")))
        .map(Map.Entry::getValue)
        .findAny();
  }

  private static Head.SameWidth adjusted(Adjustable kind, Optional<Float> setting) {
    Attribute value = Attribute.of(setting.orElse(kind.usual));
    return (graph, x) -> x.apply(kind.operator, Map.of(kind.attribute, value));
  }

  private static Wire approximateGelu(NetworkGraph graph, Wire x) {
    Wire cubic = x.add(x.mul(x).mul(x).mul(number(graph, 0.044715)));
    return gelu(graph, x, cubic.mul(number(graph, Math.sqrt(2 / Math.PI))).tanh());
  }

  private static Wire gelu(NetworkGraph graph, Wire x, Wire erf) {
    return x.mul(erf.add(number(graph, 1))).mul(number(graph, 0.5));
  }

  private static Wire number(NetworkGraph graph, double value) {
    return graph.scalar(value, ElementType.FLOAT);
  }
}

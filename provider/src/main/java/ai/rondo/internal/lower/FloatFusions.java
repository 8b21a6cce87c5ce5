package ai.rondo.internal.lower;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The fusions that onnxruntime's optimiser saves in floating-point models. */
final class FloatFusions {
  /**
   * The activations that it fuses, each with its attributes in the order in which it lists them.
   */
  private static final Map<String, List<String>> ACTIVATIONS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("Clip", List.of("min", "max")),
              Map.entry("Elu", List.of("alpha")),
              Map.entry("HardSigmoid", List.of("alpha", "beta")),
              Map.entry("HardSwish", List.of()),
              Map.entry("LeakyRelu", List.of("alpha")),
              Map.entry("Relu", List.of()),
              Map.entry("Selu", List.of("alpha", "gamma")),
              Map.entry("Sigmoid", List.of()),
              Map.entry("Softplus", List.of()),
              Map.entry("Softsign", List.of()),
              Map.entry("Tanh", List.of()),
              Map.entry("ThresholdedRelu", List.of("alpha"))));

  private FloatFusions() {}

  static List<Wire> biasGelu(Site site) {
    return List.of(site.x(0).add(site.x(1)).apply(site.since(20, "Gelu")));
  }

  static List<Wire> fastGelu(Site site) {
    Wire x = site.plusOptional(site.x(0), 1);
    return List.of(x.apply(site.since(20, "Gelu"), Map.of("approximate", Attribute.of("tanh"))));
  }

  static List<Wire> conv(Site site) {
    Map<String, Attribute> window =
        site.given("auto_pad", "dilations", "group", "kernel_shape", "pads", "strides");
    Wire sum = site.x(0).apply("Conv", window, site.x(1), site.x(2));
    List<String> names = parameterNames(site);
    List<Float> values = site.attributes().getFloats("activation_params");
    if (values.size() != names.size()) {
      throw new InvalidModelException(
          "activation_params is " + values + ", expected the values of " + names);
    }
    Map<String, Attribute> parameters = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      parameters.put(names.get(i), Attribute.of(values.get(i)));
    }
    return List.of(activated(site, site.plusOptional(sum, 3), parameters));
  }

  static List<Wire> gemm(Site site) {
    Wire addend = site.has(2) || site.opset() >= 11 ? site.x(2) : site.scalarLike(0, 1);
    Wire sum =
        site.x(0).apply("Gemm", site.given("alpha", "beta", "transA", "transB"), site.x(1), addend);
    Map<String, Attribute> parameters = new HashMap<>();
    site.given("activation_alpha", "activation_beta", "activation_gamma")
        .forEach((name, value) -> parameters.put(name.substring("activation_".length()), value));
    // As in onnxruntime, a parameter that the activation does not have is without effect.
    parameters.keySet().retainAll(parameterNames(site));
    return List.of(activated(site, sum, parameters));
  }

  private static List<String> parameterNames(Site site) {
    if (!site.attributes().has("activation")) {
      return List.of();
    }
    String activation = site.attributes().getString("activation");
    List<String> names = ACTIVATIONS.get(activation);
    if (names == null || Schemas.find("", activation, site.opset()).isEmpty()) {
      throw new UnsupportedModelException(
          "activation \"%s\" is not supported at opset %s, expected one of %s"
              .formatted(activation, site.opset(), ACTIVATIONS.keySet()));
    }
    return names;
  }

  private static Wire activated(Site site, Wire x, Map<String, Attribute> parameters) {
    if (!site.attributes().has("activation")) {
      return x;
    }
    String activation = site.attributes().getString("activation");
    if (site.opset() >= 11
        && parameters.get("min") instanceof Attribute.Real low
        && parameters.get("max") instanceof Attribute.Real high) {
      return x.apply(activation, site.scalarLike(low.value(), 1), site.scalarLike(high.value(), 1));
    }
    return x.apply(activation, parameters);
  }

  static List<Wire> matMul(Site site) {
    Wire product = operand(site, 0, "A").matMul(operand(site, 1, "B"));
    float alpha = site.attributes().getFloat("alpha");
    return List.of(alpha == 1 ? product : product.mul(site.scalarLike(alpha, 1)));
  }

  /** Transposes an operand. A vector stays as it is. */
  private static Wire operand(Site site, int input, String letter) {
    boolean transposed = site.attributes().getFlag("trans" + letter);
    Wire x = site.x(input);
    int rank = site.rank(input);
    if (site.attributes().getFlag("transBatch" + letter)) {
      return site.moved(x, transposed ? "i...j->...ji" : "i...j->...ij");
    }
    if (!transposed || rank == 1) {
      return x;
    }
    if (rank > 1) {
      return rank == 2 ? x.transpose(1, 0) : site.moved(x, "...ij->...ji");
    }
    // The rank is unknown. A vector becomes a row, then a column, and is cut back to its one axis.
    Wire swapped = site.moved(site.expand(x, site.graph().ints(1, 1)), "...ij->...ji");
    Wire zero = site.graph().ints(0);
    Wire shape =
        site.shape(swapped).apply(site.since(10, "Slice"), zero, site.shape(site.shape(x)), zero);
    return swapped.apply("Reshape", shape);
  }

  static List<Wire> skipLayerNormalization(Site site) {
    Wire sum = site.plusOptional(site.x(0).add(site.x(1)), 4);
    List<Wire> operands = List.of(sum, site.x(2), site.x(3));
    List<Wire> results = site.graph().op("LayerNormalization", epsilon(site), 3, operands);
    return List.of(results.get(0), results.get(1), results.get(2), sum);
  }

  static List<Wire> skipRmsNormalization(Site site) {
    Wire sum = site.plusOptional(site.x(0).add(site.x(1)), 3);
    List<Wire> results =
        site.graph().op("SimplifiedLayerNormalization", epsilon(site), 2, List.of(sum, site.x(2)));
    Wire mean = site.filled(site.shape(results.get(1)), 0, ElementType.FLOAT);
    return List.of(results.get(0), mean, results.get(1), sum);
  }

  /** Returns the node's epsilon, whose default is not that of the standard operators. */
  static Map<String, Attribute> epsilon(Site site) {
    return Map.of("epsilon", Attribute.of(site.attributes().getFloat("epsilon")));
  }
}

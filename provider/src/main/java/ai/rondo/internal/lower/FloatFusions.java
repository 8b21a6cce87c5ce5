package ai.rondo.internal.lower;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schemas;
import java.util.ArrayList;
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
    return List.of(
        site.x(0).add(site.x(1)).apply(site.opset() >= 20 ? "Gelu" : "com.microsoft::Gelu"));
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
    return List.of(activated(site, site.has(3) ? sum.add(site.x(3)) : sum, parameters));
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

  /** An Einsum moves the axes, since unlike Transpose it need not know how many there are. */
  private static Wire operand(Site site, int input, String letter) {
    boolean batchSecond = site.attributes().getFlag("transBatch" + letter);
    boolean transposed = site.attributes().getFlag("trans" + letter);
    Wire x = site.x(input);
    if (site.constantRank(input) == 1 || !(batchSecond || transposed)) {
      return x;
    }
    if (site.constantRank(input) == 2) {
      return transposed ? x.transpose(1, 0) : x;
    }
    String equation = (batchSecond ? "i...j" : "...ij") + (transposed ? "->...ji" : "->...ij");
    return x.apply(site.since(12, "Einsum"), Map.of("equation", Attribute.of(equation)));
  }

  static List<Wire> skipLayerNormalization(Site site) {
    Wire sum = site.x(0).add(site.x(1));
    sum = site.has(4) ? sum.add(site.x(4)) : sum;
    Map<String, Attribute> epsilon =
        Map.of("epsilon", Attribute.of(site.attributes().getFloat("epsilon")));
    List<Wire> results =
        new ArrayList<>(
            site.graph().op("LayerNormalization", epsilon, 3, List.of(sum, site.x(2), site.x(3))));
    results.add(sum);
    return results;
  }
}

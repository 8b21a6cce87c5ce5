package ai.rondo.internal.lower;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** onnxruntime's operators that dequantise their inputs, apply another, and quantise the result. */
final class QuantizedFusions {
  /** The opset in which Softmax came to work along one axis, and not on all from that one on. */
  private static final int ONE_AXIS_SOFTMAX = 13;

  private QuantizedFusions() {}

  static List<Wire> binary(Site site, String operator) {
    return quantized(site, dequantized(site, 0).apply(operator, dequantized(site, 3)), 6);
  }

  static List<Wire> unary(Site site, String operator) {
    return quantized(site, dequantized(site, 0).apply(operator, site.given("alpha")), 3);
  }

  static List<Wire> concat(Site site) {
    int count = site.node().inputs().size();
    if (count < 5 || count % 3 != 2) {
      throw new InvalidModelException(
          "has "
              + count
              + " inputs, expected Y's scale and zero point, and then three for each tensor");
    }
    List<Wire> parts = new ArrayList<>();
    for (int input = 2; input < count; input += 3) {
      parts.add(dequantized(site, input));
    }
    return quantized(site, site.concat(site.attributes().getLong("axis"), parts), 0);
  }

  /** As in onnxruntime, the number of levels from 0 to 1 is rounded down. */
  static List<Wire> softmax(Site site) {
    long axis = site.attributes().getLong("axis");
    boolean oneAxis = site.attributes().getLong("opset") >= ONE_AXIS_SOFTMAX;
    Wire x = dequantized(site, 0);
    Wire y;
    if (axis == -1 || oneAxis == (site.opset() >= ONE_AXIS_SOFTMAX)) {
      y = x.apply("Softmax", Map.of("axis", Attribute.of(axis)));
    } else if (oneAxis) {
      Wire powers = x.sub(site.reduce("ReduceMax", x, axis)).apply("Exp");
      y = powers.div(site.sumAlong(powers, axis));
    } else {
      Wire rows = x.apply("Flatten", Map.of("axis", Attribute.of(axis)));
      y = site.reshape(rows.apply("Softmax"), site.shape(x));
    }
    Wire levels = y.mul(site.x(3).apply("Reciprocal").apply("Floor"));
    return List.of(
        levels.apply("QuantizeLinear", site.scalar(1, ElementType.FLOAT), zero(site, 4, 0)));
  }

  static List<Wire> where(Site site) {
    Wire chosen = site.where(site.x(0), dequantized(site, 1), dequantized(site, 4));
    return quantized(site, chosen, 7);
  }

  /** Dequantises an input, which its scale and its zero point follow. */
  static Wire dequantized(Site site, int input) {
    return site.x(input).apply("DequantizeLinear", site.x(input + 1), site.x(input + 2));
  }

  /** Quantises the result with the scale at this input, which its zero point follows. */
  static List<Wire> quantized(Site site, Wire y, int scale) {
    return List.of(
        y.apply("QuantizeLinear", site.x(scale), zero(site, scale + 1, scale == 0 ? 2 : 0)));
  }

  /** Returns Y's zero point, which also gives it the type of a quantised input. */
  private static Wire zero(Site site, int input, int like) {
    return site.has(input) ? site.x(input) : site.scalarLike(0, like);
  }
}

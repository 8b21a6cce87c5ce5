package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.schema.Schema;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The rules of the Fourier transforms, Resize, GridSample and Col2Im. Each has a gradient operator.
 */
final class SamplingRules {
  private SamplingRules() {}

  static void register(Map<String, Rule> rules) {
    rules.put(
        "DFT",
        b -> b.giveFused(Domains.own("DFTGrad"), spelledOut(b, "axis"), b.inputsAndDy(3), 1));
    rules.put(
        "Col2Im",
        b -> b.giveFused(Domains.own("Col2ImGrad"), b.node().attributes(), b.inputsAndDy(3), 1));
    rules.put(
        "GridSample",
        b ->
            b.giveFused(Domains.own("GridSampleGrad"), b.node().attributes(), b.inputsAndDy(2), 2));
    rules.put("STFT", SamplingRules::stft);
    rules.put("Resize", SamplingRules::resize);
  }

  private static void stft(Backward b) {
    List<Wire> gradients =
        b.graph().op(Domains.own("STFTGrad"), b.node().attributes(), 2, b.inputsAndDy(4));
    b.give(0, () -> gradients.get(0));
    b.give(2, () -> gradients.get(1));
  }

  private static void resize(Backward b) {
    Map<String, Attribute> attributes =
        spelledOut(b, "coordinate_transformation_mode", "nearest_mode");
    List<Wire> operands = b.inputsAndDy(4);
    if (b.opset() < 11) {
      // Version 10 has no region of interest before the scales.
      Collections.swap(operands, 1, 2);
    }
    b.giveFused(Domains.own("ResizeGrad"), attributes, operands, 1);
    // The scales say what size is wanted, as in PyTorch. A region that crops has no rule.
    b.flat(2);
    if (!attributes.containsValue(Attribute.of("tf_crop_and_resize"))) {
      b.flat(1);
    }
  }

  /** Returns the node's attributes, with the defaults of those that differ between versions. */
  private static Map<String, Attribute> spelledOut(Backward b, String... names) {
    Map<String, Attribute> attributes = new TreeMap<>(b.node().attributes());
    Schema schema = Rules.schemaOf(b.node(), b.opset()).orElseThrow();
    for (String name : names) {
      Schema.AttributeSpec spec = schema.attributes().get(name);
      if (spec != null && spec.defaultValue() != null) {
        attributes.putIfAbsent(name, spec.defaultValue());
      }
    }
    return attributes;
  }
}

package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Map;

/** The rules of matrix products, convolution, pooling and dropout. */
final class LayerRules {
  private LayerRules() {}

  static void register(Map<String, Rule> rules) {
    rules.put("MatMul", b -> fused(b, 2));
    rules.put("Gemm", LayerRules::gemm);
    rules.put("Einsum", EinsumRule::apply);
    rules.put("Conv", LayerRules::convolution);
    rules.put("ConvTranspose", LayerRules::convolution);
    rules.put("MaxPool", b -> fused(b, 1));
    rules.put("AveragePool", b -> fused(b, 1));
    Unary.add(
        rules, "Dropout", (b, x, y, dy) -> b.has(2) ? b.where(b.x(2), dropped(b, dy), dy) : dy);
    Unary.add(rules, Domains.own("SeededDropout"), (b, x, y, dy) -> dropped(b, dy));
  }

  /** Emits {@code ai.rondo::XGrad}, which takes X's attributes, its first inputs, and dY. */
  private static void fused(Backward b, int inputs) {
    String operator = Domains.own(b.node().opType() + "Grad");
    b.giveFused(operator, b.node().attributes(), b.inputsAndDy(inputs), inputs);
  }

  private static void convolution(Backward b) {
    fused(b, 2);
    if (b.needs(2)) {
      Wire sums = b.sumTo(b.dy(0), NormalizationRules.channelShape(b, b.dy(0)));
      b.give(2, () -> b.reshape(sums, b.shape(b.x(2))));
    }
  }

  private static void gemm(Backward b) {
    boolean transA = b.attributes().getLong("transA") != 0;
    boolean transB = b.attributes().getLong("transB") != 0;
    Wire x = b.x(0);
    Wire w = b.x(1);
    Wire dy = b.dy(0);
    b.give(0, () -> transA ? product(b, w, transB, dy, true) : product(b, dy, false, w, !transB));
    b.give(1, () -> transB ? product(b, dy, true, x, transA) : product(b, x, !transA, dy, false));
    b.give(2, () -> b.scale(b.sumLike(dy, b.x(2)), b.attributes().getFloat("beta")));
  }

  private static Wire product(Backward b, Wire left, boolean transA, Wire right, boolean transB) {
    Map<String, Attribute> attributes =
        Map.of(
            "alpha", Attribute.of(b.attributes().getFloat("alpha")),
            "transA", Attribute.of(transA ? 1 : 0),
            "transB", Attribute.of(transB ? 1 : 0));
    // C is required before opset 11.
    return b.opset() < 11
        ? left.apply("Gemm", attributes, right, b.scalar(0, left))
        : left.apply("Gemm", attributes, right);
  }

  /** Applies the forward pass's own mask and scale. */
  private static Wire dropped(Backward b, Wire dy) {
    Wire ratio =
        b.has(1)
            ? b.cast(b.x(1), ElementType.DOUBLE)
            : b.graph().constant("ratio", Tensor.of(new double[] {0.5}));
    Wire kept = b.reshape(b.castLike(b.oneMinus(ratio), dy), b.graph().ints());
    return b.onlyWhere(b.save(b.node().operator(), 1), dy.div(kept));
  }
}

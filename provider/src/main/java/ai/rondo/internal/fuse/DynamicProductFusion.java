package ai.rondo.internal.fuse;

import static ai.rondo.internal.graph.Pattern.any;
import static ai.rondo.internal.graph.Pattern.commutative;
import static ai.rondo.internal.graph.Pattern.floats;
import static ai.rondo.internal.graph.Pattern.op;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Match;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Pattern;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;

/** Finds the five nodes as which a dynamic quantiser writes a product, and then its bias. */
final class DynamicProductFusion {
  private static final String FUSED = IntegerFusions.DOMAIN + "::DynamicQuantizeMatMul";

  private static final Pattern X = any();
  private static final Pattern BYTES = op("DynamicQuantizeLinear", X);
  private static final Pattern WEIGHTS = any();
  private static final Pattern SUMS = op("MatMulInteger", BYTES, WEIGHTS);
  private static final Pattern CAST = op("Cast", SUMS);
  private static final Pattern X_SCALE = any();
  private static final Pattern SCALES = floats();
  private static final Pattern SCALED =
      commutative("Mul", CAST, commutative("Mul", X_SCALE, SCALES));

  private static final Pattern PRODUCT = op(FUSED, X, WEIGHTS);
  private static final Pattern BIAS = floats();
  private static final Pattern BIASED = commutative("Add", PRODUCT, BIAS);

  private DynamicProductFusion() {}

  /** Several products may share one quantiser: each quantises for itself, which costs little. */
  static List<Node> withScales(Node mul, GraphIndex index) {
    for (Match match : SCALED.matches(mul, index)) {
      Node quantizer = match.node(BYTES);
      Node sums = match.node(SUMS);
      Tensor scales = match.constant(SCALES);
      if (index.reads(match.value(SUMS)) == 1
          && Nodes.integer(match.node(CAST), "to", 0) == ElementType.FLOAT.onnxCode()
          && match.value(X_SCALE).equals(quantizer.output(1))
          && !sums.input(2).isEmpty()
          && sums.input(2).equals(quantizer.output(2))
          && fitsColumns(scales, match, index, true)) {
        List<String> inputs =
            List.of(match.value(X), match.value(WEIGHTS), match.value(SCALES), sums.input(3));
        return List.of(Node.of(FUSED, inputs, mul.outputs()));
      }
    }
    return List.of();
  }

  static List<Node> withBias(Node add, GraphIndex index) {
    for (Match match : BIASED.fusible(add, index)) {
      Node product = match.node(PRODUCT);
      if (product.inputs().size() == 4 && fitsColumns(match.constant(BIAS), match, index, false)) {
        List<String> inputs = new ArrayList<>(product.inputs());
        inputs.add(match.value(BIAS));
        return List.of(product.withInputs(inputs));
      }
    }
    return List.of();
  }

  /** Returns whether the weights are one matrix, and a list has a value for each of its columns. */
  private static boolean fitsColumns(Tensor list, Match match, GraphIndex index, boolean orOne) {
    Tensor weights = index.constant(match.value(WEIGHTS));
    return weights != null
        && weights.shape().length == 2
        && list.shape().length <= 1
        && (list.size() == weights.shape()[1] || (orOne && list.size() == 1));
  }
}

package ai.rondo.internal.lower;

import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.schema.Schemas;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The table of lowerings. */
public final class Lowerings {
  /** The domain of onnxruntime's own operators. */
  public static final String DOMAIN = "com.microsoft";

  private Lowerings() {}

  /** Returns whether an operator is written out at load, and so has no factory. */
  public static boolean covers(String operator) {
    return find(operator) != null;
  }

  /**
   * Returns how an operator is written out. The function emits the nodes, and returns a value for
   * each output, up to the last that the node names.
   */
  private static @Nullable Function<Site, List<Wire>> find(String operator) {
    return switch (operator) {
      case "com.microsoft::Attention" -> BertFusions::attention;
      case "com.microsoft::BiasGelu" -> FloatFusions::biasGelu;
      case "com.microsoft::EmbedLayerNormalization" -> BertFusions::embedding;
      case "com.microsoft::FastGelu" -> FloatFusions::fastGelu;
      case "com.microsoft::FusedConv" -> FloatFusions::conv;
      case "com.microsoft::FusedGemm" -> FloatFusions::gemm;
      case "com.microsoft::FusedMatMul", "com.microsoft::TransposeMatMul" -> FloatFusions::matMul;
      case "com.microsoft::MatMulBnb4" -> PackedProducts::coded;
      case "com.microsoft::MatMulNBits" -> PackedProducts::linear;
      case "com.microsoft::NhwcMaxPool" -> QuantizedWindows::maxPool;
      case "com.microsoft::QAttention" -> BertFusions::quantizedAttention;
      case "com.microsoft::QEmbedLayerNormalization" -> BertFusions::quantizedEmbedding;
      case "com.microsoft::QLinearAdd" -> site -> QuantizedFusions.binary(site, "Add");
      case "com.microsoft::QLinearAveragePool" -> QuantizedWindows::averagePool;
      case "com.microsoft::QLinearConcat" -> QuantizedFusions::concat;
      case "com.microsoft::QLinearConv" -> QuantizedWindows::conv;
      case "com.microsoft::QLinearGlobalAveragePool" -> QuantizedWindows::globalAveragePool;
      case "com.microsoft::QLinearLeakyRelu" -> site -> QuantizedFusions.unary(site, "LeakyRelu");
      case "com.microsoft::QLinearMul" -> site -> QuantizedFusions.binary(site, "Mul");
      case "com.microsoft::QLinearSigmoid" -> site -> QuantizedFusions.unary(site, "Sigmoid");
      case "com.microsoft::QLinearSoftmax" -> QuantizedFusions::softmax;
      case "com.microsoft::QLinearWhere" -> QuantizedFusions::where;
      case "com.microsoft::SkipLayerNormalization" -> FloatFusions::skipLayerNormalization;
      case "com.microsoft::SkipSimplifiedLayerNormalization" -> FloatFusions::skipRmsNormalization;
      default -> null;
    };
  }

  /**
   * Writes out the nodes of a normalized model, at every depth.
   *
   * @param builtIn tells the nodes that Rondo runs from those that the user's operators do
   */
  public static Model apply(Model model, Predicate<Node> builtIn) {
    if (!model.opsets().containsKey(DOMAIN)) {
      return model;
    }
    Set<String> domains = new TreeSet<>();
    Model lowered =
        Patch.apply(
            model,
            (node, patch) -> {
              Function<Site, List<Wire>> lowering = find(node.operator());
              if (lowering == null || !builtIn.test(node)) {
                return null;
              }
              List<Node> nodes = new Site(node, patch).replacement(lowering);
              nodes.forEach(added -> domains.add(added.domain()));
              return nodes;
            });
    domains.removeAll(model.opsets().keySet());
    for (String domain : domains) {
      lowered = lowered.withOpset(domain, domain.isEmpty() ? Schemas.MAX_OPSET : 1);
    }
    return lowered;
  }
}

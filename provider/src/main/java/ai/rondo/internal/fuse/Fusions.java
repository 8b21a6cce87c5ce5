package ai.rondo.internal.fuse;

import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.LoopInvariants;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Patch;
import ai.rondo.tensor.ElementType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies every fusion to a folded model, subgraphs included. A fusion replaces the last node of
 * its pattern. A value that the caller asked for is read by the graph's outputs, so it is never
 * fused away. Only floats are fused, so that nodes of other types round as they are written.
 */
public final class Fusions implements Patch.Rewrite {
  private boolean goesAgain;

  private Fusions() {}

  /** Returns the fused model. It may use standard operators that are newer than its opset. */
  public static Model apply(Model model) {
    Fusions fusions = new Fusions();
    Model fused = Patch.apply(model, fusions);
    // A HardSwish can join the convolution before it only once its spelled-out form is gone.
    // Likewise, a convolution of levels brings a DequantizeLinear that may fuse in its turn.
    return fusions.goesAgain ? Patch.apply(fused, fusions) : fused;
  }

  /** This is a switch, so that a fresh JVM loads only the fusions that its model could use. */
  @Override
  public @Nullable List<Node> replace(Node node, Patch patch) {
    if (node.operator().equals("QLinearConv") || castsIntegerSums(node, patch.index())) {
      List<Node> inFloats = LevelFusions.convolution(node, patch);
      goesAgain |= inFloats != null;
      return inFloats;
    }
    Node fused =
        switch (node.operator()) {
          case "DequantizeLinear", "com.microsoft::DequantizeLinear" ->
              LevelFusions.roundTrip(node, patch.index());
          case "BatchNormalization" -> ConvolutionFusion.withBatchNormalization(node, patch);
          case "MaxPool" -> PoolFusion.fuse(node, patch.index());
          case "Loop", "Scan" -> LoopInvariants.withConstantsUncarried(node, patch.index());
          case "Add" -> sum(node, patch);
          case "Mul" -> product(node, patch);
          case "Div" -> quotient(node, patch);
          case "Relu", "LeakyRelu", "Clip", "HardSigmoid", "HardSwish", "Sigmoid", "Tanh" ->
              EpilogueFusion.withActivation(node, patch.index());
          default -> null;
        };
    if (fused == null) {
      return null;
    }
    goesAgain |= fused.operator().equals("HardSwish");
    return List.of(fused);
  }

  private static boolean castsIntegerSums(Node node, GraphIndex index) {
    Node source = node.operator().equals("Cast") ? index.producer(node.input(0)) : null;
    return source != null
        && source.operator().equals("ConvInteger")
        && Nodes.integer(node, "to", 0) == ElementType.FLOAT.onnxCode();
  }

  private static @Nullable Node sum(Node add, Patch patch) {
    Node fused = LayerNormFusion.withShift(add, patch.index());
    fused = fused != null ? fused : EpilogueFusion.withBias(add, patch.index());
    return fused != null ? fused : ConvolutionFusion.withArithmetic(add, patch);
  }

  private static @Nullable Node product(Node mul, Patch patch) {
    Node fused = LayerNormFusion.withScale(mul, patch.index());
    fused = fused != null ? fused : HardSwishFusion.fuseGated(mul, patch.index());
    return fused != null ? fused : ConvolutionFusion.withArithmetic(mul, patch);
  }

  private static @Nullable Node quotient(Node div, Patch patch) {
    Node fused = HardSwishFusion.fuse(div, patch.index());
    return fused != null ? fused : LayerNormFusion.standardization(div, patch);
  }
}

package ai.rondo.internal.fuse;

import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Patch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies every fusion to a folded model, subgraphs included. A fusion replaces the last node of
 * its pattern. A value that the caller asked for is read by the graph's outputs, so it is never
 * fused away. Only floats are fused, so that nodes of other types round as they are written.
 */
public final class Fusions implements Patch.Rewrite {
  private Fusions() {}

  /** Returns the fused model. It may use standard operators that are newer than its opset. */
  public static Model apply(Model model) {
    return Patch.apply(model, new Fusions());
  }

  /** This is a switch, so that a fresh JVM loads only the fusions that its model could use. */
  @Override
  public @Nullable List<Node> replace(Node node, Patch patch) {
    Node fused =
        switch (node.operator()) {
          case "BatchNormalization" -> ConvolutionFusion.withBatchNormalization(node, patch);
          case "Div" -> {
            Node hardSwish = HardSwishFusion.fuse(node, patch.index());
            yield hardSwish != null ? hardSwish : LayerNormFusion.standardization(node, patch);
          }
          case "Mul" -> LayerNormFusion.withScale(node, patch.index());
          case "Add" -> LayerNormFusion.withShift(node, patch.index());
          default -> null;
        };
    return fused == null ? null : List.of(fused);
  }
}

package ai.rondo.internal.plugin;

import ai.rondo.graph.Node;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Decides which of a graph's nodes Rondo takes. */
final class Claims {

  private static final Set<String> LAYERS = Set.of("Conv", "ConvTranspose", "Gemm", "MatMul");
  private static final Set<String> REARRANGING =
      Set.of(
          "Concat",
          "Gather",
          "Identity",
          "Reshape",
          "Slice",
          "Split",
          "Squeeze",
          "Transpose",
          "Unsqueeze");

  private Claims() {}

  /**
   * Returns the positions of the nodes to claim, given all of them in order.
   *
   * <p>onnxruntime cannot fold a WeightNorm of constants, and would take its result for a new
   * weight in every run. So the nodes that rearrange that result, and the layers that use it, are
   * claimed with it.
   */
  static BitSet choose(List<HostNode> nodes, boolean allRecurrent) {
    BitSet claimed = new BitSet();
    Set<String> weights = new HashSet<>();
    for (int i = 0; i < nodes.size(); i++) {
      HostNode host = nodes.get(i);
      Node node = host.node();
      boolean own = node.domain().equals(Placeholders.DOMAIN);
      if (host.taken() || !(own || canRun(host))) {
        continue;
      }
      boolean readsWeights = !Collections.disjoint(weights, host.reads());
      boolean constant =
          host.reads().stream()
              .allMatch(name -> weights.contains(name) || host.constants().containsKey(name));
      boolean makesWeights =
          constant
              && (own
                  ? node.opType().equals("WeightNorm")
                  : readsWeights && REARRANGING.contains(node.opType()));
      if (makesWeights) {
        weights.addAll(node.outputs());
      }
      boolean recurrent =
          Recurrence.isStandard(node) && (allRecurrent || readsWeights || needsRondo(host));
      claimed.set(
          i, own || makesWeights || recurrent || (readsWeights && LAYERS.contains(node.opType())));
    }
    return claimed;
  }

  /** Returns whether Rondo has this version of a standard operator, and the types of its inputs. */
  private static boolean canRun(HostNode host) {
    return host.node().domain().isEmpty()
        && Schemas.versions(host.node().opType()).stream()
            .anyMatch(schema -> schema.version() == host.version())
        && host.types().values().stream().allMatch(ValueType.OfTensor.class::isInstance);
  }

  private static boolean needsRondo(HostNode host) {
    Node node = host.node();
    return node.opType().equals("RNN")
        || Recurrence.timeAxis(node) == 1
        || !node.attributes().containsKey("hidden_size")
        || (host.types().get(node.input(0)) instanceof ValueType.OfTensor x
            && x.elementType() == ElementType.DOUBLE);
  }
}

package ai.rondo.internal.fuse;

import static ai.rondo.internal.graph.Pattern.any;
import static ai.rondo.internal.graph.Pattern.floats;
import static ai.rondo.internal.graph.Pattern.op;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Match;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Pattern;
import ai.rondo.internal.operator.FusedAttributes;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves a small MaxPool whose windows lie side by side into the convolution before it, whose
 * results then never leave the cache.
 */
final class PoolFusion {
  private static final long LARGEST_SIDE = 4;

  private static final Pattern WEIGHTS = floats();
  private static final Pattern CONVOLUTION = op("Conv", any(), WEIGHTS);
  private static final Pattern POOLED = op("MaxPool", CONVOLUTION);

  private PoolFusion() {}

  static @Nullable Node fuse(Node pool, GraphIndex index) {
    for (Match match : POOLED.fusible(pool, index)) {
      Node conv = match.node(CONVOLUTION);
      if (pool.outputs().size() == 1
          && !conv.attributes().containsKey(FusedAttributes.POOL)
          && tiles(pool, match.constant(WEIGHTS).shape().length - 2)) {
        Attribute kernel = new Attribute.Ints(Nodes.integers(pool, "kernel_shape"));
        return conv.withAttribute(FusedAttributes.POOL, kernel).withOutputs(pool.outputs());
      }
    }
    return null;
  }

  private static boolean tiles(Node pool, int rank) {
    List<Long> kernel = Nodes.integers(pool, "kernel_shape");
    Attribute padding = pool.attributes().getOrDefault("auto_pad", Attribute.of("NOTSET"));
    return rank > 0
        && kernel.size() == rank
        && Collections.min(kernel) >= 1
        && Collections.max(kernel) <= LARGEST_SIDE
        && kernel.equals(Nodes.integers(pool, "strides"))
        && isAll(Nodes.integers(pool, "pads"), 2 * rank, 0)
        && isAll(Nodes.integers(pool, "dilations"), rank, 1)
        && Nodes.integer(pool, "ceil_mode", 0) == 0
        && Nodes.integer(pool, "storage_order", 0) == 0
        && (padding.equals(Attribute.of("NOTSET")) || padding.equals(Attribute.of("VALID")));
  }

  /** Returns whether a list is left out, or has only its default value. */
  private static boolean isAll(List<Long> values, int count, long value) {
    return values.isEmpty() || values.equals(Collections.nCopies(count, value));
  }
}

package ai.rondo.internal.fuse;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Nodes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds x · Clip(x + 3, 0, 6) / 6, which is how opsets before 14 spell {@code HardSwish}. */
final class HardSwishFusion {
  private HardSwishFusion() {}

  static @Nullable Node fuse(Node div, Neighbours neighbours) {
    Node mul = neighbours.soleProducer(div.input(0), "Mul");
    for (int side = 0; mul != null && side < 2; side++) {
      String x = mul.input(side);
      // A constant of shape [1] would turn a scalar x into a list, but a convolution gives no
      // scalar.
      int rank = neighbours.producer(x, "Conv") != null ? 1 : 0;
      Node clip = neighbours.soleProducer(mul.input(1 - side), "Clip");
      Node add = clip == null ? null : neighbours.soleProducer(clip.input(0), "Add");
      if (clip != null
          && add != null
          && add.input(0).equals(x)
          && neighbours.scalar(add.input(1), rank) == 3
          && Nodes.real(clip, "min", neighbours.scalar(clip.input(1), 1)) == 0
          && Nodes.real(clip, "max", neighbours.scalar(clip.input(2), 1)) == 6
          && neighbours.scalar(div.input(1), rank) == 6) {
        return Node.of("HardSwish", List.of(x), div.outputs()).withName(div.name());
      }
    }
    return null;
  }
}

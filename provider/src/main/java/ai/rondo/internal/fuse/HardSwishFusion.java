package ai.rondo.internal.fuse;

import ai.rondo.graph.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds x · Clip(x + 3, 0, 6) / 6, which is how opsets before 14 spell {@code HardSwish}. */
final class HardSwishFusion {
  private HardSwishFusion() {}

  static @Nullable Node fuse(Node div, Wiring wiring) {
    Node mul = wiring.soleProducer(div.input(0), "Mul");
    for (int side = 0; mul != null && side < 2; side++) {
      String x = mul.input(side);
      // A constant of shape [1] would turn a scalar x into a list, but a convolution gives no
      // scalar.
      int rank = wiring.producer(x, "Conv") != null ? 1 : 0;
      Node clip = wiring.soleProducer(mul.input(1 - side), "Clip");
      Node add = clip == null ? null : wiring.soleProducer(clip.input(0), "Add");
      if (clip != null
          && add != null
          && add.input(0).equals(x)
          && wiring.scalar(add.input(1), rank) == 3
          && Wiring.real(clip, "min", wiring.scalar(clip.input(1), 1)) == 0
          && Wiring.real(clip, "max", wiring.scalar(clip.input(2), 1)) == 6
          && wiring.scalar(div.input(1), rank) == 6) {
        return Node.of("HardSwish", List.of(x), div.outputs()).withName(div.name());
      }
    }
    return null;
  }
}

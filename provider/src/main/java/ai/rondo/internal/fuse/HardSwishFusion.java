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
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds x · Clip(x + 3, 0, 6) / 6 and x · HardSigmoid(x), which is how opsets before 14 spell
 * {@code HardSwish}.
 */
final class HardSwishFusion {
  private static final Pattern X = any();
  private static final Pattern SHIFT = floats();
  private static final Pattern LOW = any();
  private static final Pattern HIGH = any();
  private static final Pattern DIVISOR = floats();
  private static final Pattern CLIP = op("Clip", commutative("Add", X, SHIFT), LOW, HIGH);
  private static final Pattern HARD_SWISH = op("Div", commutative("Mul", X, CLIP), DIVISOR);

  private static final Pattern CONVOLVED = op("Conv", any(), floats());
  private static final Pattern GATE = op("HardSigmoid", CONVOLVED);
  private static final Pattern GATED = commutative("Mul", CONVOLVED, GATE);

  private HardSwishFusion() {}

  static @Nullable Node fuse(Node div, GraphIndex index) {
    for (Match match : HARD_SWISH.fusible(div, index)) {
      // A constant of shape [1] would turn a scalar x into a list, but a convolution gives none.
      Node source = index.producer(match.value(X));
      int rank = source != null && source.operator().equals("Conv") ? 1 : 0;
      if (match.scalar(SHIFT, rank) == 3
          && Nodes.real(match.node(CLIP), "min", match.scalar(LOW, 1)) == 0
          && Nodes.real(match.node(CLIP), "max", match.scalar(HIGH, 1)) == 6
          && match.scalar(DIVISOR, rank) == 6) {
        return Node.of("HardSwish", List.of(match.value(X)), div.outputs()).withName(div.name());
      }
    }
    return null;
  }

  /** Takes only the result of a convolution, whose weights show that it is a float. */
  static @Nullable Node fuseGated(Node mul, GraphIndex index) {
    for (Match match : GATED.matches(mul, index)) {
      Node gate = match.node(GATE);
      if (index.reads(gate.output(0)) == 1
          && Math.abs(Nodes.real(gate, "alpha", 0) - 1f / 6) <= 2 * Math.ulp(1f / 6)
          && Nodes.real(gate, "beta", 0.5f) == 0.5f) {
        return Node.of("HardSwish", List.of(match.value(CONVOLVED)), mul.outputs())
            .withName(mul.name());
      }
    }
    return null;
  }
}

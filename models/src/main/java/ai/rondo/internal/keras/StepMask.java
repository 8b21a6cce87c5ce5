package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.Map;

/**
 * The steps that Keras skips, which may be anywhere in a row. ONNX's recurrent nodes know only
 * padding at the end. So each row's kept steps are packed at its front, the node runs with their
 * counts as its lengths, and its results are spread out again.
 */
final class StepMask {
  private final Emitter ops;

  /** 1 for each step that is kept and 0 for the others, as int64 [T,N]. */
  private final Wire kept;

  /** Starts from bool [T,N], which is false for the steps to skip. */
  StepMask(Emitter ops, Wire mask) {
    this.ops = ops;
    this.kept = ops.cast(mask, ElementType.INT64);
  }

  /** Returns the number of kept steps in each row, as int32 [N]. */
  Wire lengths() {
    return ops.cast(ops.sumAlong(kept, 0).squeeze(0), ElementType.INT32);
  }

  /** Moves the kept steps of [T,N,width] to the front. TopK keeps equal elements in order. */
  Wire pack(Wire sequence, int width) {
    GraphBuilder graph = ops.graph();
    // The node is named for the mask, because the error that refuses to stream the model quotes its
    // name.
    Node sort =
        Node.of(
                "TopK",
                List.of(kept.name(), ops.dimension(kept, 0).name()),
                List.of(graph.freshName("sorted"), graph.freshName("order")))
            .withName(graph.freshName("skip_masked_steps"))
            .withAttribute("axis", Attribute.of(0));
    Wire order = graph.add(sort).get(1);
    return pick(sequence, width, order);
  }

  /**
   * Returns packed results [T,N,width] to their steps. A row with a skipped step is shorter than T,
   * so its results end in zeros. Position -1 and the position after the row's last both find those.
   *
   * @param reverse whether the results were computed from the last step to the first
   * @param repeat whether a skipped step repeats the result computed before it, in place of zeros
   */
  Wire unpack(Wire results, int width, boolean reverse, boolean repeat) {
    Wire soFar = kept.apply("CumSum", scalar(0));
    if (!repeat) {
      return pick(results, width, soFar.mul(kept).sub(scalar(1)));
    }
    return pick(results, width, soFar.sub(reverse ? kept : scalar(1)));
  }

  /** Returns vectors [N,F] with zeros in the rows that skip this step. */
  Wire zeroWhereSkipped(Wire vectors, int step) {
    return vectors.mul(ops.cast(ops.select(kept, step), ElementType.FLOAT).unsqueeze(1));
  }

  /** Returns vectors [N,F] with another value in the rows that skip all their steps. */
  Wire unlessEmpty(Wire vectors, Wire other) {
    return unlessZero(ops.sumAlong(kept, 0).squeeze(0).unsqueeze(1), vectors, other);
  }

  /** Returns [T,N,F] with another value at the steps before the first that a row keeps. */
  Wire unlessBeforeFirst(Wire sequence, Wire other, boolean reverse) {
    Wire soFar = kept.apply("CumSum", Map.of("reverse", Attribute.of(reverse ? 1 : 0)), scalar(0));
    return unlessZero(soFar.unsqueeze(2), sequence, other);
  }

  private Wire unlessZero(Wire counts, Wire value, Wire other) {
    return ops.where(ops.cast(counts, ElementType.BOOL), value, other);
  }

  /** Takes step {@code positions[t,n]} of row n. */
  private Wire pick(Wire sequence, int width, Wire positions) {
    Wire batch = ops.dimension(kept, 1);
    Wire rows = ops.graph().op("Range", scalar(0), batch.squeeze(0), scalar(1));
    return sequence.reshape(-1, width).apply("Gather", positions.mul(batch).add(rows));
  }

  private Wire scalar(int value) {
    return ops.scalar(value, ElementType.INT64);
  }
}

package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;

/**
 * The steps that Keras skips, which may be anywhere in a row. ONNX's recurrent nodes know only
 * padding at the end. So each row's kept steps are packed at its front, the node runs with their
 * counts as its lengths, and its results are spread out again.
 */
final class StepMask {
  private final GraphBuilder builder;
  private final Chain.MaskSource source;

  /** 1 for each step that is kept and 0 for the others, as int64 [T,N]. */
  private final Wire kept;

  /** Starts from bool [T,N], which is true for the steps to skip. */
  StepMask(GraphBuilder builder, Chain.MaskSource source, Wire skipped) {
    this.builder = builder;
    this.source = source;
    this.kept = cast(skipped.apply("Not"), ElementType.INT64);
  }

  static Wire cast(Wire value, ElementType type) {
    return value.apply("Cast", Map.of("to", Attribute.of(type.onnxCode())));
  }

  Chain.MaskSource source() {
    return source;
  }

  /** Returns the number of kept steps in each row, as int32 [N]. */
  Wire lengths() {
    return cast(
        kept.apply("ReduceSum", Map.of("keepdims", Attribute.of(0)), builder.ints(0)),
        ElementType.INT32);
  }

  /** Moves the kept steps of [T,N,width] to the front. TopK keeps equal elements in order. */
  Wire pack(Wire sequence, int width) {
    Wire order =
        builder.op("TopK", Map.of("axis", Attribute.of(0)), 2, List.of(kept, size(0))).get(1);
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
    return vectors.mul(cast(kept.apply("Gather", scalar(step)), ElementType.FLOAT).unsqueeze(1));
  }

  /** Takes step {@code positions[t,n]} of row n. */
  private Wire pick(Wire sequence, int width, Wire positions) {
    Wire rows = builder.op("Range", scalar(0), size(1).squeeze(0), scalar(1));
    return sequence.reshape(-1, width).apply("Gather", positions.mul(size(1)).add(rows));
  }

  private Wire size(int axis) {
    return kept.apply("Shape").apply("Gather", builder.ints(axis));
  }

  private Wire scalar(long value) {
    return builder.constant("scalar", Tensor.of(new long[] {value}));
  }
}

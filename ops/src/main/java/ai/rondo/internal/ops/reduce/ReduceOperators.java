package ai.rondo.internal.ops.reduce;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ReduceOperators {
  private ReduceOperators() {}

  public static void register(Registry registry) {
    registry.add("ArgMax", node -> new ArgExtreme(node, /* largest= */ true));
    registry.add("ArgMin", node -> new ArgExtreme(node, /* largest= */ false));
    registry.add("CumSum", CumSum::new);
    registry.add("ReduceL1", Reduce.of(Reduction.L1));
    registry.add("ReduceL2", Reduce.of(Reduction.L2));
    registry.add("ReduceLogSumExp", Reduce.of(Reduction.LOG_SUM_EXP));
    registry.add("ReduceMax", Reduce.of(Reduction.MAX));
    registry.add("ReduceMean", Reduce.of(Reduction.MEAN));
    registry.add("ReduceMin", Reduce.of(Reduction.MIN));
    registry.add("ReduceProd", Reduce.of(Reduction.PRODUCT));
    registry.add("ReduceSum", Reduce.of(Reduction.SUM));
    registry.add("ReduceSumSquare", Reduce.of(Reduction.SUM_SQUARE));
    registry.add("TopK", TopK::create);
  }
}

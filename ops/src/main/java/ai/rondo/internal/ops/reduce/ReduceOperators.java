package ai.rondo.internal.ops.reduce;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class ReduceOperators {
  private ReduceOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "ArgMax" -> node -> new ArgExtreme(node, /* largest= */ true);
      case "ArgMin" -> node -> new ArgExtreme(node, /* largest= */ false);
      case "CumSum" -> CumSum::new;
      case "ReduceL1" -> Reduce.of(Reduction.L1);
      case "ReduceL2" -> Reduce.of(Reduction.L2);
      case "ReduceLogSum" -> Reduce.of(Reduction.LOG_SUM);
      case "ReduceLogSumExp" -> Reduce.of(Reduction.LOG_SUM_EXP);
      case "ReduceMax" -> Reduce.of(Reduction.MAX);
      case "ReduceMean" -> Reduce.of(Reduction.MEAN);
      case "ReduceMin" -> Reduce.of(Reduction.MIN);
      case "ReduceProd" -> Reduce.of(Reduction.PRODUCT);
      case "ReduceSum" -> Reduce.of(Reduction.SUM);
      case "ReduceSumSquare" -> Reduce.of(Reduction.SUM_SQUARE);
      case "TopK" -> TopK::create;
      default -> null;
    };
  }
}

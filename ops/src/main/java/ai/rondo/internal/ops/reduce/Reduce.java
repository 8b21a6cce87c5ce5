package ai.rondo.internal.ops.reduce;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Operand;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Storage;
import java.util.Arrays;

/**
 * The Reduce operators, whose axes are an attribute in older versions and an input in newer ones.
 */
public final class Reduce implements Operator {
  private final Reduction reduction;
  private final Backend backend;
  private final long[] axesAttribute;
  private final boolean keepDims;
  private final boolean noAxesMeansNone;

  private Reduce(Reduction reduction, NodeDefinition node) {
    this.reduction = reduction;
    backend = node.backend();
    axesAttribute = node.attributes().getLongs("axes");
    keepDims = node.attributes().getFlag("keepdims");
    noAxesMeansNone = node.attributes().getFlag("noop_with_empty_axes");
  }

  public static Operator.Factory of(Reduction reduction) {
    return node -> new Reduce(reduction, node);
  }

  @Override
  public Step prepare(Call call) {
    if (RealReduction.suits(reduction)) {
      call.useBackEnd();
    }
    Buffer x = call.input(0);
    long[] axes = call.has(1) ? InputChecks.list(call, 1, "axes") : axesAttribute;
    boolean[] reduced = new boolean[x.rank()];
    Arrays.fill(reduced, axes.length == 0 && !noAxesMeansNone);
    for (int axis : InputChecks.axes(axes, x.rank())) {
      reduced[axis] = true;
    }
    Buffer y = call.output(0, x.type(), Dimensions.reduced(x.shape(), reduced, keepDims));
    if (y.size() == 0) {
      return Step.NONE;
    }
    call.flops(x.size());
    int n = x.size() / y.size();
    if (!x.type().isFloatingPoint()) {
      Operand runs = Operand.withAxesLast(call, x, reduced);
      return () -> {
        long[] in = (long[]) runs.fetch();
        for (int i = 0; i < y.size(); i++) {
          y.longs()[i] = reduction.ofIntegers(x.type(), in, i * n, n);
        }
      };
    }
    if (RealReduction.suits(reduction)) {
      return RealReduction.plan(call, backend.arrays(), reduction, x, reduced, y);
    }
    Operand runs = Operand.withAxesLast(call, x, reduced);
    if (reduction == Reduction.LOG_SUM_EXP) {
      return logSumExp(call, backend.arrays(), runs, n, y);
    }
    return () -> {
      Object in = runs.fetch();
      for (int i = 0; i < y.size(); i++) {
        double product = 1;
        for (int at = i * n; at < (i + 1) * n; at++) {
          product *= Storage.get(in, at);
        }
        y.set(i, product);
      }
    };
  }

  /** Takes each run's largest element out of the exponentials, which are computed all at once. */
  private static Step logSumExp(Call call, ArrayKernels kernels, Operand runs, int n, Buffer y) {

    Buffer terms = call.scratch(y.type(), y.size(), n);
    return () -> {
      Object in = runs.fetch();
      Object grown = terms.array();
      for (int i = 0; i < y.size(); i++) {
        y.set(i, kernels.fold(Fold.LARGEST, in, i * n, n));
        kernels.map(Op.AFFINE, 1, -y.get(i), in, i * n, grown, i * n, n);
      }
      kernels.map(Op.EXP, 0, 0, grown, 0, grown, 0, terms.size());
      for (int i = 0; i < y.size(); i++) {
        if (Double.isFinite(y.get(i))) {
          y.set(i, y.get(i) + Math.log(kernels.fold(Fold.SUM, grown, i * n, n)));
        }
      }
    };
  }
}

package ai.rondo.internal.ops.learning;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.tensor.ElementType;

/**
 * {@code ai.rondo::Objective}: one of the trainer's losses and its gradient, in one pass.
 *
 * <p>It gives the weighted sum of the loss's terms and the sum of their weights, as a double [2],
 * so that batches of different sizes can be averaged exactly. The gradient is that of the first sum
 * or, with {@code mean}, of their quotient, times the input {@code scale}.
 */
public final class Objective {
  private Objective() {}

  /** One kind of loss, prepared for one set of shapes. */
  interface Terms {
    /** Adds each term to the totals, and its weighted derivative to a gradient of zeros. */
    void addTo(double[] totals, Buffer gradient);
  }

  public static Operator create(NodeDefinition node) {
    LossSettings settings = LossSettings.of(node.attributes());
    boolean mean = node.attributes().getFlag("mean");
    Backend backend = node.backend();
    return call -> prepare(call, settings, mean, backend);
  }

  private static Step prepare(Call call, LossSettings settings, boolean mean, Backend backend) {
    LossOperands operands = LossOperands.of(call);
    Buffer prediction = operands.prediction();
    ArrayKernels kernels = backend.arrays();
    Terms terms =
        switch (settings.kind()) {
          case CLASSES -> new LabelLoss(call, operands, settings, kernels);
          case CTC -> new CtcLoss(call, operands, settings, kernels);
          default -> new ElementLoss(call, operands, settings);
        };
    Buffer totals = call.output(0, ElementType.DOUBLE, 2);
    Buffer gradient = call.output(1, prediction.type(), prediction.shape());
    return () -> {
      totals.clear();
      gradient.clear();
      double[] sums = totals.doubles();
      terms.addTo(sums, gradient);
      double factor = operands.scale().doubles()[0] / (mean && sums[1] > 0 ? sums[1] : 1);
      if (factor != 1) {
        kernels.map(
            Op.AFFINE, factor, 0, gradient.array(), 0, gradient.array(), 0, gradient.size());
      }
    };
  }
}

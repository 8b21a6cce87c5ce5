package ai.rondo.internal.ops.normalize;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Formula;
import ai.rondo.internal.ops.elementwise.Sweep;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Standardises each channel of X [N, C, ...] by given statistics or, in training mode, by the
 * batch's.
 */
public final class BatchNormalization implements Operator {
  /** x · scale + shift. */
  static final Formula SCALED_AND_SHIFTED =
      Formula.withInputs(3).with(Op.MULTIPLY, 1).with(Op.ADD, 2);

  private final Backend backend;
  private final float epsilon;
  private final float momentum;
  private final boolean training;

  /** False if every element of a sample has parameters of its own, as version 7 allows. */
  private final boolean spatial;

  public BatchNormalization(NodeDefinition node) {
    Attributes attributes = node.attributes();
    backend = node.backend();
    epsilon = attributes.getFloat("epsilon");
    momentum = attributes.getFloat("momentum");
    training = attributes.getFlag("training_mode");
    spatial = !attributes.has("spatial") || attributes.getFlag("spatial");
    for (int output = 1; output < node.outputCount() && !training; output++) {
      // Exporters leave empty names in the place of these outputs.
      if (node.version() < 14 && node.names(output)) {
        throw new UnsupportedModelException(
            "has the outputs of training mode, which needs opset 14 or later");
      }
      if (node.wants(output)) {
        throw new InvalidModelException(
            "output " + output + " is used, expected only Y since training_mode is 0");
      }
    }
  }

  @Override
  public Step prepare(Call call) {
    boolean folds =
        !training && call.isFixed(1) && call.isFixed(2) && call.isFixed(3) && call.isFixed(4);
    if (folds) {
      call.useBackEnd();
    }
    Buffer x = call.input(0);
    x.check("X", x.rank() > 0, "[N,C,...]");
    call.flops((training ? 6L : 2L) * x.size());
    Channels channels = new Channels(call, x);
    if (folds) {
      channels.fold();
      return channels.scaling(call, x, true);
    }
    return Step.inOrder(
        training ? channels::measure : channels::fold,
        channels.scaling(call, training ? channels.y : x, false));
  }

  /** The work for one shape. */
  private final class Channels {

    private final Moments moments;
    private final Buffer x;
    private final Buffer scale;
    private final Buffer bias;
    private final Buffer mean;
    private final Buffer variance;
    private final Buffer y;
    private final @Nullable Buffer runningMean;
    private final @Nullable Buffer runningVariance;

    /** Each channel's y = factor · x + shift, worked out once if the parameters are constants. */
    private final Buffer factors;

    private final Buffer shifts;

    private final int count;
    private final int length;

    Channels(Call call, Buffer x) {
      this.x = x;
      int[] shape =
          x.rank() == 1 ? new int[] {1} : Arrays.copyOfRange(x.shape(), 1, spatial ? 2 : x.rank());
      scale = InputChecks.shaped("scale", call.input(1), shape);
      bias = InputChecks.shaped("B", call.input(2), shape);
      mean = InputChecks.shaped("input_mean", call.input(3), shape);
      variance = InputChecks.shaped("input_var", call.input(4), shape);
      y = call.output(0, x.type(), x.shape());
      runningMean = training && call.wants(1) ? call.output(1, mean.type(), shape) : null;
      runningVariance = training && call.wants(2) ? call.output(2, mean.type(), shape) : null;
      factors = call.retained(x.type(), shape);
      shifts = call.retained(x.type(), shape);
      count = scale.size();
      length = x.size() == 0 ? 0 : x.size() / x.dim(0) / count;
      moments = new Moments(backend.arrays());
    }

    void fold() {
      for (int c = 0; c < count; c++) {
        double factor = scale.get(c) / Math.sqrt(variance.get(c) + epsilon);
        factors.set(c, factor);
        shifts.set(c, bias.get(c) - factor * mean.get(c));
      }
    }

    /** Takes the batch's statistics, and leaves the deviations from its means in Y. */
    void measure() {
      for (int c = 0; c < count; c++) {
        moments.center(
            x.array(), y.array(), c * length, length, length == 0 ? 0 : x.dim(0), count * length);
        factors.set(c, scale.get(c) * moments.inverseDeviation(epsilon));
        shifts.set(c, bias.get(c));
        update(runningMean, mean, c, moments.mean());
        update(runningVariance, variance, c, moments.variance());
      }
    }

    Step scaling(Call call, Buffer in, boolean fixed) {
      if (length == 0) {
        return Step.NONE;
      }
      int[] shape = {x.dim(0), count, length};
      Buffer[] inputs = {in.reshaped(shape), factors.reshaped(count, 1), shifts.reshaped(count, 1)};
      return Sweep.plan(
          call,
          backend.arrays(),
          SCALED_AND_SHIFTED,
          y.reshaped(shape),
          inputs,
          input -> fixed && input > 0);
    }

    private void update(@Nullable Buffer running, Buffer old, int channel, double current) {
      if (running != null) {
        running.set(channel, old.get(channel) * momentum + current * (1 - momentum));
      }
    }
  }
}

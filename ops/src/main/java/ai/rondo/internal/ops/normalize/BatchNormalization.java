package ai.rondo.internal.ops.normalize;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Standardises each channel of X [N, C, ...] by given statistics or, in training mode, by the
 * batch's.
 */
public final class BatchNormalization implements Operator {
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
    Buffer x = call.input(0);
    x.check("X", x.rank() > 0, "[N,C,...]");
    call.flops((training ? 6L : 2L) * x.size());
    Channels channels = new Channels(call, x);
    return training ? channels::train : channels::infer;
  }

  /** The work for one shape. */
  private final class Channels {
    private final ArrayKernels<Object> kernels;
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
    private final boolean fixed;
    private final int count;
    private final int length;
    private boolean folded;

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
      fixed = call.isFixed(1) && call.isFixed(2) && call.isFixed(3) && call.isFixed(4);
      count = scale.size();
      length = x.size() == 0 ? 0 : x.size() / x.dim(0) / count;
      kernels = backend.arrays(x.type()).forRunsOf(length == 1 ? count : length);
      moments = new Moments(kernels);
    }

    void infer() {
      for (int c = 0; c < count && !folded; c++) {
        double factor = scale.get(c) / Math.sqrt(variance.get(c) + epsilon);
        factors.set(c, factor);
        shifts.set(c, bias.get(c) - factor * mean.get(c));
      }
      folded = fixed;
      apply(x.array());
    }

    void train() {
      for (int c = 0; c < count; c++) {
        moments.center(
            x.array(), y.array(), c * length, length, length == 0 ? 0 : x.dim(0), count * length);
        factors.set(c, scale.get(c) * moments.inverseDeviation(epsilon));
        shifts.set(c, bias.get(c));
        update(runningMean, mean, c, moments.mean());
        update(runningVariance, variance, c, moments.variance());
      }
      apply(y.array());
    }

    private void apply(Object in) {
      Object out = y.array();
      for (int sample = 0; sample < y.size(); sample += count * length) {
        if (length == 1) {
          kernels.multiplyAdd(
              in, sample, factors.array(), 0, shifts.array(), 0, out, sample, count);
          continue;
        }
        for (int c = 0, start = sample; c < count; c++, start += length) {
          kernels.affine(factors.get(c), shifts.get(c), in, start, out, start, length);
        }
      }
    }

    private void update(@Nullable Buffer running, Buffer old, int channel, double current) {
      if (running != null) {
        running.set(channel, old.get(channel) * momentum + current * (1 - momentum));
      }
    }
  }
}

package ai.rondo.internal.ops.normalize;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;

/** Standardises each channel of each sample of an input [N, C, ...]. */
final class InstanceNormalization implements Operator {
  private final Backend backend;
  private final float epsilon;

  InstanceNormalization(NodeDefinition node) {
    backend = node.backend();
    epsilon = node.attributes().getFloat("epsilon");
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    if (x.rank() < 3) {
      throw new InvalidDataException(
          "input is " + x + ", expected [N,C] and at least one more axis");
    }
    int channels = x.dim(1);
    Buffer scale = InputChecks.shaped("scale", call.input(1), channels);
    Buffer bias = InputChecks.shaped("B", call.input(2), channels);
    Buffer y = call.output(0, x.type(), x.shape());
    call.flops(6L * x.size());
    int length = Shapes.size(x.shape(), 2, x.rank());
    ArrayKernels<Object> kernels = backend.arrays(x.type()).forRunsOf(length);
    Moments moments = new Moments(kernels);
    return () -> {
      for (int at = 0, channel = 0;
          at < y.size();
          at += length, channel = (channel + 1) % channels) {
        moments.center(x.array(), y.array(), at, length);
        double factor = Storage.get(scale.array(), channel) * moments.inverseDeviation(epsilon);
        kernels.affine(
            factor, Storage.get(bias.array(), channel), y.array(), at, y.array(), at, length);
      }
    };
  }
}

package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;

/**
 * GroupNormalization, which standardises each group of channels of each sample of X [N, C, ...],
 * and InstanceNormalization, in which every channel is a group.
 */
public final class GroupNormalization {
  private final Backend backend;
  private final float epsilon;

  private GroupNormalization(NodeDefinition node) {
    backend = node.backend();
    epsilon = node.attributes().getFloat("epsilon");
  }

  /** The scale and the bias have a value for each channel, but in version 18 for each group. */
  public static Operator ofGroups(NodeDefinition node) {
    GroupNormalization shared = new GroupNormalization(node);
    int groups = Shapes.dimension(node.attributes().getLong("num_groups"));
    boolean perGroup = node.version() < 21;
    // The moments are always kept in double.
    node.attributes().acceptWithoutEffect("stash_type");
    return call -> {
      Buffer x = call.input(0);
      boolean fits = x.rank() >= 2 && groups > 0 && x.dim(1) % groups == 0;
      x.check("X", fits, "[N,C,...] with C a multiple of num_groups, which is %s", groups);
      return shared.plan(call, groups, perGroup ? groups : x.dim(1), "bias");
    };
  }

  public static Operator ofInstances(NodeDefinition node) {
    GroupNormalization shared = new GroupNormalization(node);
    return call -> {
      Buffer x = call.input(0);
      x.check("input", x.rank() >= 3, "[N,C] and at least one more axis");
      return shared.plan(call, x.dim(1), x.dim(1), "B");
    };
  }

  private Step plan(Call call, int groups, int parameters, String biasName) {
    Buffer x = call.input(0);
    Buffer scale = InputChecks.shaped("scale", call.input(1), parameters);
    Buffer bias = InputChecks.shaped(biasName, call.input(2), parameters);
    Buffer y = call.output(0, x.type(), x.shape());
    if (y.size() == 0) {
      return Step.NONE;
    }
    call.flops(6L * x.size());
    int group = x.size() / x.dim(0) / groups;
    int run = x.size() / x.dim(0) / parameters;
    ArrayKernels<Object> kernels = backend.arrays(x.type()).forRunsOf(run);
    Moments moments = new Moments(kernels);
    return () -> {
      for (int start = 0; start < y.size(); start += group) {
        moments.center(x.array(), y.array(), start, group);
        double factor = moments.inverseDeviation(epsilon);
        for (int at = start; at < start + group; at += run) {
          int i = at / run % parameters;
          kernels.affine(factor * scale.get(i), bias.get(i), y.array(), at, y.array(), at, run);
        }
      }
    };
  }
}

package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Sweep;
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
    // The moments are always at least as precise as float.
    node.attributes().acceptWithoutEffect("stash_type");
    return call -> {
      call.useBackEnd();
      Buffer x = call.input(0);
      boolean fits = x.rank() >= 2 && groups > 0 && x.dim(1) % groups == 0;
      x.check("X", fits, "[N,C,...] with C a multiple of num_groups, which is %s", groups);
      return shared.plan(call, groups, perGroup ? groups : x.dim(1), "bias");
    };
  }

  public static Operator ofInstances(NodeDefinition node) {
    GroupNormalization shared = new GroupNormalization(node);
    return call -> {
      call.useBackEnd();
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
    Buffer means = call.scratch(x.type(), x.size() / group);
    Buffer inverses = call.scratch(x.type(), means.size());
    Step normalize =
        new RowBlocks(call, backend.arrays(), means.size(), group) {
          @Override
          void compute() {
            standardize(x, means, epsilon, inverses, y);
          }
        };
    Buffer runs = y.reshaped(x.dim(0), parameters, x.size() / x.dim(0) / parameters);
    Buffer[] inputs = {runs, scale.reshaped(parameters, 1), bias.reshaped(parameters, 1)};
    return Step.inOrder(
        normalize,
        Sweep.plan(
            call,
            backend.arrays(),
            BatchNormalization.SCALED_AND_SHIFTED,
            runs,
            inputs,
            call::isFixed));
  }
}

package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Formula;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * ConvGrad and ConvTransposeGrad: (X, W, dY) to dX and dW. Each operator's dX is the other one,
 * applied to dY.
 *
 * <p>A window slides over an <em>image</em> [N, G·C, plane] and gives <em>features</em> [N, G·F,
 * positions], with W as [G, F, C·taps]. For Conv, X is the image; for ConvTranspose, Y is.
 */
public final class ConvGrad implements Operator {
  private final Backend backend;
  private final ConvAttributes attributes;
  private final boolean transposed;
  private final Conv adjoint;

  public ConvGrad(NodeDefinition node, boolean transposed) {
    backend = node.backend();
    attributes = new ConvAttributes(node.attributes());
    this.transposed = transposed;
    adjoint = new Conv(node, !transposed, /* packs= */ false);
  }

  @Override
  public Step prepare(Call call) {
    call.useBackEnd();
    Buffer x = call.input(0);
    Buffer w = call.input(1);
    Buffer image = call.input(transposed ? 2 : 0);
    Buffer features = call.input(transposed ? 0 : 2);
    int groups = attributes.groups;
    Window window = attributes.window(x, w, transposed);
    boolean fits =
        groups <= Math.max(w.dim(0), 1)
            && image.rank() == w.rank()
            && image.dim(1) == (long) groups * w.dim(1)
            && Shapes.size(image.shape(), 2, image.rank()) == window.plane()
            && Arrays.equals(features.shape(), window.outputShape(image.dim(0), w.dim(0)));
    call.input(2).check("dY", fits, "the result for X %s, W %s and group %s", x, w, groups);

    List<Step> steps = new ArrayList<>();
    if (call.wants(1)) {
      Buffer dw = call.output(1, w.type(), w.shape());
      int depth = Shapes.size(w.shape(), 1, w.rank());
      Buffer byGroup = dw.reshaped(groups, w.dim(0) / groups, depth);
      steps.add(FilterGradient.plan(call, backend, window, image, features, byGroup));
    }
    if (call.wants(0)) {
      Buffer dx = call.output(0, x.type(), x.shape());
      steps.add(adjoint.plan(call, window, new Operands(call.input(2), null, Formula.NONE, dx)));
    }
    return Step.inOrder(steps);
  }
}

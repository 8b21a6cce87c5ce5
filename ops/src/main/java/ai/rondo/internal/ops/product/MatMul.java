package ai.rondo.internal.ops.product;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.FusedAttributes;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * NumPy's matrix product: a Gemm over broadcast stacks, whose C is the bias that was fused into it.
 */
public final class MatMul extends Gemm {
  private final @Nullable Buffer bias;

  public MatMul(NodeDefinition node) {
    super(node);
    Attributes attributes = node.attributes();
    bias =
        attributes.has(FusedAttributes.BIAS)
            ? Buffer.resident(attributes.getTensor(FusedAttributes.BIAS), node.backend())
            : null;
  }

  @Override
  public @Nullable RowAxes rowAxes(Call call) {
    return call.describe(0).rank() >= 2 && call.describe(1).rank() <= 2 ? RowAxes.FIRST : null;
  }

  @Override
  public Step prepare(Call call) {
    call.useBackEnd();
    Buffer left = call.input(0);
    Buffer right = call.input(1);
    if (left.rank() == 0 || right.rank() == 0) {
      throw new InvalidDataException(
          "A is " + left + " and B is " + right + ", expected no scalar");
    }
    Matrices a =
        left.rank() == 1 ? Matrices.single(left, 1, left.size()) : Matrices.of(left, false);
    Matrices b =
        right.rank() == 1 ? Matrices.single(right, right.size(), 1) : Matrices.of(right, false);
    int[] shape = Shapes.broadcast(a.batch(), b.batch());
    shape = left.rank() == 1 ? shape : Dimensions.appending(shape, a.rows());
    shape = right.rank() == 1 ? shape : Dimensions.appending(shape, b.columns());
    return affine(call, a, b, bias, shape);
  }
}

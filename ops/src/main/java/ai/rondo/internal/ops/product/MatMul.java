package ai.rondo.internal.ops.product;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.FusedAttributes;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Epilogue;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** NumPy's matrix product. */
final class MatMul implements Operator {
  private final Backend backend;
  private final @Nullable List<PackedMatrix> packed;
  private final Gemm.Finish finish;

  MatMul(NodeDefinition node) {
    backend = node.backend();
    packed = Matrices.packConstant(node, false);
    Attributes attributes = node.attributes();
    Buffer bias =
        attributes.has(FusedAttributes.BIAS)
            ? Buffer.over(attributes.getTensor(FusedAttributes.BIAS))
            : null;
    finish = new Gemm.Finish(1, 1, bias, Epilogue.of(attributes));
  }

  @Override
  public Step prepare(Call call) {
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
    int[] batch = Shapes.broadcast(a.batch(), b.batch());
    int[] shape = Arrays.copyOf(batch, batch.length + 2);
    int rank = batch.length;
    if (left.rank() > 1) {
      shape[rank++] = a.rows();
    }
    if (right.rank() > 1) {
      shape[rank++] = b.columns();
    }
    return Gemm.affine(call, backend, a, b, packed, finish, Arrays.copyOf(shape, rank));
  }
}

package ai.rondo.internal.ops.gradient;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * MatMulGrad(A, B, dY): dA = dY·Bᵀ and dB = Aᵀ·dY, for operands of any rank. When B is one matrix,
 * as a weight is, each is a single product over all of A's rows.
 */
final class MatMulGrad implements Operator {
  private final Backend backend;

  MatMulGrad(NodeDefinition node) {
    backend = node.backend();
  }

  @Override
  public Step prepare(Call call) {
    Buffer a = call.input(0);
    Buffer b = call.input(1);
    Buffer dy = call.input(2);
    if (a.rank() == 0 || b.rank() == 0 || a.dim(a.rank() - 1) != b.dim(Math.max(b.rank() - 2, 0))) {
      throw new InvalidDataException("A is " + a + " and B is " + b + ", which do not multiply");
    }
    boolean oneMatrix = b.rank() <= 2;
    int[] aBatch = Arrays.copyOf(a.shape(), oneMatrix ? 0 : Math.max(a.rank() - 2, 0));
    int[] bBatch = Arrays.copyOf(b.shape(), Math.max(b.rank() - 2, 0));
    int[] batch = Shapes.broadcast(aBatch, bBatch);
    int rows = Shapes.size(a.shape(), aBatch.length, a.rank() - 1);
    int depth = a.dim(a.rank() - 1);
    int columns = b.rank() == 1 ? 1 : b.dim(b.rank() - 1);
    int count = Shapes.size(batch);
    if (dy.size() != Shapes.size(new int[] {count, rows, columns})) {
      throw new InvalidDataException(
          "dY is " + dy + ", expected the shape of " + a + " times " + b);
    }
    int[] aStrides = Shapes.broadcastStrides(aBatch, batch.length);
    int[] bStrides = Shapes.broadcastStrides(bBatch, batch.length);
    Buffer da = call.wants(0) ? call.output(0, a.type(), a.shape()) : null;
    Buffer db = call.wants(1) ? call.output(1, b.type(), b.shape()) : null;
    AddedProduct toA =
        da == null ? null : AddedProduct.byTransposed(call, backend, count, rows, columns, depth);
    AddedProduct toB =
        db == null ? null : AddedProduct.ofTransposed(call, backend, count, depth, rows, columns);
    return () -> {
      Tracing.zero(da);
      Tracing.zero(db);
      for (int i = 0; i < count && dy.size() > 0; i++) {
        int aAt = SumTo.offset(i, batch, aStrides, batch.length) * rows * depth;
        int bAt = SumTo.offset(i, batch, bStrides, batch.length) * depth * columns;
        if (da != null && toA != null) {
          toA.run(dy, i * rows * columns, b, bAt, da, aAt);
        }
        if (db != null && toB != null) {
          toB.run(a, aAt, dy, i * rows * columns, db, bAt);
        }
      }
    };
  }
}

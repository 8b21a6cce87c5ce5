package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.product.Product;
import ai.rondo.internal.tensor.Shapes;
import java.util.function.Function;

/**
 * MatMulGrad(A, B, dY): dA = dY·Bᵀ and dB = Aᵀ·dY, for operands of any rank. When B is one matrix,
 * as a weight is, each is a single product over all of A's rows.
 */
public record MatMulGrad(Backend backend) implements Operator {
  @Override
  public Step prepare(Call call) {
    Buffer a = call.input(0);
    Buffer b = call.input(1);
    if (a.rank() == 0 || b.rank() == 0 || a.dim(a.rank() - 1) != b.dim(Math.max(b.rank() - 2, 0))) {
      throw new InvalidDataException("A is " + a + " and B is " + b + ", which do not multiply");
    }
    int[] bBatch = Dimensions.batch(b.shape());
    int[] aBatch = Shapes.size(bBatch) == 1 ? new int[0] : Dimensions.batch(a.shape());
    int[] batch = Shapes.broadcast(aBatch, bBatch);
    int rows = Shapes.size(a.shape(), aBatch.length, a.rank() - 1);
    int depth = a.dim(a.rank() - 1);
    int columns = b.rank() == 1 ? 1 : b.dim(b.rank() - 1);
    Buffer left = a.reshaped(Dimensions.appending(aBatch, rows, depth));
    Buffer right = b.reshaped(Dimensions.appending(bBatch, depth, columns));
    Buffer dy = call.input(2).reshaped(Dimensions.appending(batch, rows, columns));
    call.input(2).check("dY", call.input(2).size() == dy.size(), "the shape of %s times %s", a, b);
    Step toA =
        gradient(
            call,
            0,
            left,
            batch,
            full -> Product.plan(call, backend, dy, false, right, true, full));
    Step toB =
        gradient(
            call,
            1,
            right,
            batch,
            full -> Product.plan(call, backend, left, true, dy, false, full));
    return Step.inOrder(toA, toB);
  }

  /** Plans a product for each matrix of the batch, summed where the operand was broadcast. */
  private Step gradient(
      Call call, int input, Buffer operand, int[] batch, Function<Buffer, Step> product) {
    if (!call.wants(input)) {
      return Step.NONE;
    }
    Buffer result = call.output(input, operand.type(), call.input(input).shape());
    int[] shape =
        Dimensions.appending(
            batch, operand.dim(operand.rank() - 2), operand.dim(operand.rank() - 1));
    if (Shapes.size(shape) == result.size()) {
      return product.apply(result.reshaped(shape));
    }
    Buffer full = call.scratch(operand.type(), shape);
    return Step.inOrder(
        product.apply(full), SumTo.plan(backend, full, result.reshaped(operand.shape())));
  }
}

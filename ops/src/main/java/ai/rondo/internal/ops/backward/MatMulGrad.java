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
import java.util.Arrays;

/**
 * MatMulGrad(A, B, dY): dA = dY·Bᵀ and dB = Aᵀ·dY, for operands of any rank. When B is one matrix,
 * as a weight is, each is a single product over all of A's rows.
 */
public record MatMulGrad(Backend backend) implements Operator {
  @Override
  public Step prepare(Call call) {
    call.useBackEnd();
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
    return Step.inOrder(gradient(call, 0, left, right, dy), gradient(call, 1, right, left, dy));
  }

  /** Plans a product for each matrix of the batch, summed where the operand was broadcast. */
  private Step gradient(Call call, int input, Buffer operand, Buffer other, Buffer dy) {
    if (!call.wants(input)) {
      return Step.NONE;
    }
    Buffer result = call.output(input, operand.type(), call.input(input).shape());
    int[] matrix = Arrays.copyOfRange(operand.shape(), operand.rank() - 2, operand.rank());
    int[] shape = Dimensions.appending(Dimensions.batch(dy.shape()), matrix);
    boolean summed = Shapes.size(shape) != result.size();
    Buffer full = summed ? call.scratch(operand.type(), shape) : result.reshaped(shape);
    Step product =
        input == 0
            ? Product.plan(call, backend, dy, false, other, true, full)
            : Product.plan(call, backend, other, true, dy, false, full);
    return summed
        ? Step.inOrder(product, SumTo.plan(call, backend, full, result.reshaped(operand.shape())))
        : product;
  }
}

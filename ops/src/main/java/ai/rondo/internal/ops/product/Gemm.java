package ai.rondo.internal.ops.product;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.ActivationOperators;
import ai.rondo.internal.ops.elementwise.Formula;
import ai.rondo.internal.ops.elementwise.Operand;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Y = alpha · A·B + beta · C, with either matrix transposed. */
public sealed class Gemm implements Operator permits MatMul {
  private final Backend backend;
  private final boolean transposeA;
  private final boolean transposeB;
  private final float alpha;
  private final float beta;
  private final @Nullable List<PackedMatrix> packed;
  private final Formula epilogue;

  public Gemm(NodeDefinition node) {
    Attributes attributes = node.attributes();
    backend = node.backend();
    transposeA = attributes.getLong("transA", 0) != 0;
    transposeB = attributes.getLong("transB", 0) != 0;
    alpha = attributes.getFloat("alpha", 1);
    beta = attributes.getFloat("beta", 1);
    packed = Matrices.packConstant(node, transposeB, !transposeA);
    epilogue = ActivationOperators.fused(attributes);
  }

  @Override
  public @Nullable RowAxes rowAxes(Call call) {
    Buffer c = call.has(2) ? call.describe(2) : null;
    boolean cHasRows = c != null && c.rank() == 2 && c.dim(0) > 1;
    return transposeA
        ? null
        : cHasRows ? new RowAxes(new int[] {0, RowAxes.NONE, 0}, new int[] {0}) : RowAxes.FIRST;
  }

  @Override
  public Step prepare(Call call) {
    call.useBackEnd();
    if (call.input(0).rank() != 2 || call.input(1).rank() != 2) {
      throw new InvalidDataException(
          "A is " + call.input(0) + " and B is " + call.input(1) + ", expected two matrices");
    }
    Matrices a = Matrices.of(call.input(0), transposeA);
    Matrices b = Matrices.of(call.input(1), transposeB);
    return affine(call, a, b, call.optionalInput(2), new int[] {a.rows(), b.columns()});
  }

  /** Declares an output of this shape, and plans it as epilogue(alpha · A·B + beta · C). */
  final Step affine(Call call, Matrices a, Matrices b, @Nullable Buffer c, int[] shape) {
    if (a.columns() != b.rows()) {
      throw new InvalidDataException(
          "A is %s and B is %s, expected equal inner dimensions but found %s and %s"
              .formatted(a.buffer(), b.buffer(), a.columns(), b.rows()));
    }
    if (c != null) {
      boolean fits = Arrays.equals(Shapes.broadcast(c.shape(), shape), shape);
      c.check("C", fits, "it to broadcast to %s", shape);
    }
    Buffer y = call.output(0, a.buffer().type(), shape);
    call.flops(Product.flops(a, y));
    Buffer addend = beta == 0 ? null : c;
    int stride = addend == null ? 0 : startStride(addend, y, b.columns());
    // In the usual case the sums start from C, and nothing is left to scale or to add.
    boolean summed = alpha == 1 && (addend == null || (beta == 1 && stride >= 0));
    if (summed) {
      return Product.plan(
          call, backend, a, b, new Product.Extras(packed, addend, stride, epilogue), y);
    }
    return Step.inOrder(
        Product.plan(call, backend, a, b, new Product.Extras(packed, null, 0, Formula.NONE), y),
        scaling(call, addend, y),
        () -> epilogue.applyInPlace(backend.arrays(), y.array(), 0, y.size()));
  }

  /** Returns the step that takes the product in Y to alpha · Y + beta · C, where C is input 2. */
  private Step scaling(Call call, @Nullable Buffer c, Buffer y) {
    if (c == null) {
      return () -> combine(y, 0, y.array());
    }
    Operand expanded = Operand.expanded(call, 2, y.shape());
    return () -> combine(y, beta, expanded.fetch());
  }

  /** Returns the distance between C's rows if it is a whole matrix or a row, and otherwise −1. */
  private static int startStride(Buffer c, Buffer y, int columns) {
    if (c.size() == y.size()) {
      return columns;
    }
    return c.size() == columns && (columns == 1 || c.dim(c.rank() - 1) == columns) ? 0 : -1;
  }

  /**
   * y = alpha · y + beta · c. Integers stay exact under whole factors, and are truncated otherwise.
   */
  private void combine(Buffer y, float beta, Object c) {
    if (y.type().isFloatingPoint()) {
      ArrayKernels arrays = backend.arrays();
      arrays.map(Op.AFFINE, alpha, 0, y.array(), 0, y.array(), 0, y.size());
      if (beta != 0) {
        arrays.map(Op.ADD_SCALED, beta, 0, c, 0, y.array(), 0, y.array(), 0, y.size());
      }
      return;
    }
    boolean whole = alpha == Math.rint(alpha) && beta == Math.rint(beta);
    long[] sums = y.longs();
    long[] added = (long[]) c;
    for (int i = 0; i < y.size(); i++) {
      sums[i] =
          whole
              ? ((long) alpha) * sums[i] + ((long) beta) * added[i]
              : (long) (alpha * (double) sums[i] + beta * (double) added[i]);
    }
  }
}

package ai.rondo.internal.ops.product;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Rectifier;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Epilogue;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Y = alpha · A·B + beta · C, with either matrix transposed. */
final class Gemm implements Operator {
  private final Backend backend;
  private final boolean transposeA;
  private final boolean transposeB;
  private final float alpha;
  private final float beta;
  private final @Nullable List<PackedMatrix> packed;
  private final Epilogue epilogue;

  Gemm(NodeDefinition node) {
    Attributes attributes = node.attributes();
    backend = node.backend();
    transposeA = attributes.getLong("transA") != 0;
    transposeB = attributes.getLong("transB") != 0;
    alpha = attributes.getFloat("alpha");
    beta = attributes.getFloat("beta");
    packed = Matrices.packConstant(node, transposeB);
    epilogue = Epilogue.of(attributes);
  }

  @Override
  public Step prepare(Call call) {
    if (call.input(0).rank() != 2 || call.input(1).rank() != 2) {
      throw new InvalidDataException(
          "A is " + call.input(0) + " and B is " + call.input(1) + ", expected two matrices");
    }
    Matrices a = Matrices.of(call.input(0), transposeA);
    Matrices b = Matrices.of(call.input(1), transposeB);
    Finish finish = new Finish(alpha, beta, call.optionalInput(2), epilogue);
    return affine(call, backend, a, b, packed, finish, new int[] {a.rows(), b.columns()});
  }

  /** The work that follows a product P: epilogue(alpha · P + beta · C). */
  record Finish(float alpha, float beta, @Nullable Buffer c, Epilogue epilogue) {}

  /** Declares an output of this shape, and plans it as the finished A·B. */
  static Step affine(
      Call call,
      Backend backend,
      Matrices a,
      Matrices b,
      @Nullable List<PackedMatrix> packed,
      Finish finish,
      int[] shape) {
    Buffer c = finish.c();
    if (a.columns() != b.rows()) {
      throw new InvalidDataException(
          "A is "
              + a.buffer()
              + " and B is "
              + b.buffer()
              + ", expected equal inner dimensions but found "
              + a.columns()
              + " and "
              + b.rows());
    }
    if (c != null && !Arrays.equals(Shapes.broadcast(c.shape(), shape), shape)) {
      throw new InvalidDataException(
          "C is " + c + ", expected it to broadcast to " + Shapes.format(shape));
    }
    Buffer y = call.output(0, a.buffer().type(), shape);
    call.flops(Product.flops(a, y));
    Buffer addend = finish.beta() == 0 ? null : c;
    boolean unscaled = finish.alpha() == 1 && (addend == null || finish.beta() == 1);
    Product.Start start = addend != null && unscaled ? asStart(addend, y, b.columns()) : null;
    boolean summed = unscaled && (addend == null || start != null);
    Epilogue epilogue = finish.epilogue();
    Rectifier rectifier = summed ? epilogue.rectifier() : null;
    Step product = Product.plan(call, backend, a, b, packed, start, rectifier, y);
    Step sum = summed ? product : scaled(call, backend, product, finish, y);
    if (rectifier != null || epilogue.isNone()) {
      return sum;
    }
    ArrayKernels<Object> arrays = backend.arrays(y.type());
    return () -> {
      sum.run();
      epilogue.apply(arrays, y.array(), 0, y.size());
    };
  }

  /** Follows a product by its factor and its addend. */
  private static Step scaled(Call call, Backend backend, Step product, Finish finish, Buffer y) {
    Buffer addend = finish.c();
    if (addend == null || finish.beta() == 0) {
      return () -> {
        product.run();
        combine(backend, finish.alpha(), y, 0, y);
      };
    }
    Buffer expanded = call.scratch(y.type(), y.shape());
    StridedCopy expand =
        StridedCopy.packing(y.shape(), Shapes.broadcastStrides(addend.shape(), y.rank()));
    return () -> {
      product.run();
      expand.run(addend.array(), 0, expanded.array(), 0);
      combine(backend, finish.alpha(), y, finish.beta(), expanded);
    };
  }

  /** Returns C as the start of the sums, if it is a whole matrix or a row. */
  private static Product.@Nullable Start asStart(Buffer c, Buffer y, int columns) {
    if (c.size() == y.size()) {
      return new Product.Start(c, columns);
    }
    return c.size() == columns && (columns == 1 || c.dim(c.rank() - 1) == columns)
        ? new Product.Start(c, 0)
        : null;
  }

  /**
   * y = alpha · y + beta · c. Integers stay exact under whole factors, and are truncated otherwise.
   */
  private static void combine(Backend backend, float alpha, Buffer y, float beta, Buffer c) {
    if (y.type().isFloatingPoint()) {
      ArrayKernels<Object> arrays = backend.arrays(y.type());
      arrays.affine(alpha, 0, y.array(), 0, y.array(), 0, y.size());
      if (beta != 0) {
        arrays.addScaled(beta, c.array(), 0, y.array(), 0, y.size());
      }
      return;
    }
    boolean whole = alpha == Math.rint(alpha) && beta == Math.rint(beta);
    long[] sums = y.longs();
    long[] added = c.longs();
    for (int i = 0; i < y.size(); i++) {
      sums[i] =
          whole
              ? ((long) alpha) * sums[i] + ((long) beta) * added[i]
              : (long) (alpha * (double) sums[i] + beta * (double) added[i]);
    }
  }
}

package ai.rondo.internal.ops.product;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;

/** The tuned matrix product, for the gradient operators of other packages. */
public final class Products {
  private Products() {}

  /**
   * Plans C = A·B over broadcast stacks of matrices, and reports its work. Either operand may be
   * stored with its last two axes swapped. The caller has checked the shapes.
   */
  public static Step plan(
      Call call,
      Backend backend,
      Buffer a,
      boolean transposedA,
      Buffer b,
      boolean transposedB,
      Buffer c) {
    Matrices left = Matrices.of(a, transposedA);
    call.flops(Product.flops(left, c));
    return Product.plan(call, backend, left, Matrices.of(b, transposedB), null, null, null, c);
  }

  /** Returns a buffer's elements under another shape of the same size. */
  public static Buffer viewed(Buffer buffer, int... shape) {
    return new Buffer(buffer.type(), shape, buffer.memory());
  }
}

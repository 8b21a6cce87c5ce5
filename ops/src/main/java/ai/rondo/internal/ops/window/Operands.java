package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.ops.elementwise.Formula;
import org.jspecify.annotations.Nullable;

/**
 * What a convolution reads and writes, apart from its filters: Y = epilogue(X ∗ filters + bias).
 */
record Operands(Buffer x, @Nullable Buffer bias, Formula epilogue, Buffer y) {
  Operands into(Buffer other) {
    return new Operands(x, bias, epilogue, other);
  }

  /** Fills one channel of one image of Y with its bias. */
  void startPlane(int plane, int size) {
    if (bias == null) {
      Runs.clear(y.array(), plane * size, size);
    } else {
      Runs.fill(bias.array(), plane % y.dim(1), y.array(), plane * size, size);
    }
  }

  Convolution by(Window window, Filters filters, Pooling pooling) {
    return new Convolution(window, filters, x, bias, epilogue, pooling, y);
  }
}
